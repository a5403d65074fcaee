const show = (...texts) => console.log(texts.join(' | '));
const failure = (action) => {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
};

const sorted = (words, ...rest) => words.split(' ').sort((a, b) => a.localeCompare(b, ...rest)).join(' ');
show(sorted('z B ä a A'), sorted('z B ä a A', 'sv'), sorted('a A', 'en', { caseFirst: 'upper' }));
show(sorted('v10 v9'), sorted('v10 v9', undefined, { numeric: true }), sorted('v10 v9', 'en-u-kn'));
show(...['base', 'accent', 'case'].map((sensitivity) => ['á', 'A'].map((b) => 'a'.localeCompare(b, 'en', { sensitivity }))));
show('é'.localeCompare('e\u0301'), 'a-b'.localeCompare('ab', 'en', { ignorePunctuation: true }));
show('Iİ'.toLocaleLowerCase('tr'), 'iß'.toLocaleUpperCase(['tr']), 'iß'.toLocaleUpperCase(), 'ά'.toLocaleUpperCase('el'));

for (const options of [
  undefined,
  { maximumFractionDigits: 2, useGrouping: false },
  { minimumIntegerDigits: 2, minimumFractionDigits: 1, signDisplay: 'exceptZero' },
  { maximumSignificantDigits: 2, roundingMode: 'floor' },
  { style: 'percent' },
  { style: 'currency', currency: 'USD', currencySign: 'accounting' },
  { style: 'currency', currency: 'JPY' },
  { style: 'currency', currency: 'KWD' },
  { notation: 'compact' },
  { notation: 'compact', compactDisplay: 'long', maximumFractionDigits: 2 },
  { notation: 'engineering' },
]) {
  show(...[-0, 1.005, -1234.5678, 999999.9, 10n ** 20n + 1n, NaN, Infinity].map((n) => n.toLocaleString('en-US', options)));
}
show([1234.5, [new Float64Array([1e6])]].toLocaleString('en', { minimumFractionDigits: 2 }));

const date = new Date(Date.UTC(2024, 6, 5, 4, 7, 9, 123));
for (const options of [
  {},
  { hour12: false, timeZoneName: 'short' },
  { weekday: 'long', year: 'numeric', month: 'long', day: 'numeric' },
  { year: '2-digit', month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit' },
  { month: 'short', timeZone: 'Asia/Kolkata', timeZoneName: 'short' },
  { minute: '2-digit', second: '2-digit', fractionalSecondDigits: 2 },
  { dateStyle: 'full', timeStyle: 'full' },
  { dateStyle: 'medium' },
  { timeStyle: 'short', timeZone: '-03:30' },
]) {
  const methods = ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'];
  show(...methods.map((name) => failure(() => date[name]('default', { timeZone: 'America/New_York', ...options }))));
}
show(
  new Date(NaN).toLocaleString(),
  failure(() => date.toLocaleString('en', { timeZone: 'Mars/Olympus' })),
  failure(() => (1).toLocaleString('en_US')),
  failure(() => (1).toLocaleString('en', { style: 'currency' })),
);

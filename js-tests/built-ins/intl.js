const { Collator, DateTimeFormat, ListFormat, NumberFormat, PluralRules, RelativeTimeFormat, Segmenter } = Intl;
const show = (...values) => console.log(...values.map((value) => JSON.stringify(value)));
const parts = (list) => console.log(list.map((part) => Object.values(part).join(':')).join('|'));
const timeZone = 'America/New_York';

for (const service of [
  Collator('en'),
  Collator('da', { numeric: true, sensitivity: 'base' }),
  Collator('de-u-co-phonebk'),
  NumberFormat('en-US', { style: 'currency', currency: 'eur', notation: 'compact' }),
  NumberFormat('en', { maximumSignificantDigits: 3, useGrouping: false }),
  DateTimeFormat('en', { timeZone: 'Etc/GMT' }),
  DateTimeFormat('en', { timeZone: '+00', minute: '2-digit' }),
  DateTimeFormat('en', { timeZone: 'europe/paris', hour: 'numeric', minute: 'numeric', hour12: false }),
  DateTimeFormat('en', { timeZone: '-0530', dateStyle: 'long', timeStyle: 'short' }),
  new PluralRules('en', { type: 'ordinal' }),
  new RelativeTimeFormat('en'),
  new ListFormat('en'),
  new Segmenter('fr', { granularity: 'word' }),
]) {
  show(String(service), service.resolvedOptions());
}
process.env.TZ = 'Asia/Tokyo';
show(DateTimeFormat().resolvedOptions().timeZone);
show(Intl.getCanonicalLocales(['EN-us', 'iw', 'en-US', 'zh-hans-cn-u-kn-true']), NumberFormat.supportedLocalesOf(['en', 'und']));

const collator = new Collator('sv', { numeric: true });
show(['ö', 'a10', 'z', 'a9'].sort(collator.compare), collator.compare === collator.compare, collator.compare.name);
class Money extends NumberFormat {}
show([1, -2.345].map(new Money('en', { style: 'currency', currency: 'USD' }).format));
show(['12345678901234567890.1255', ' 0x10 ', '-.00012e3', '1e400', '-0', 'x', 10n ** 21n, null].map(NumberFormat('en').format));
parts(NumberFormat('en', { style: 'currency', currency: 'CHF', currencySign: 'accounting' }).formatToParts(-1234.5));
parts(NumberFormat('en', { notation: 'compact', compactDisplay: 'long', signDisplay: 'always' }).formatToParts(1234.5));
parts(NumberFormat('en', { notation: 'scientific' }).formatToParts(0.00012));
parts(NumberFormat('en', { style: 'percent' }).formatToParts(-Infinity));

for (const options of [
  {},
  { timeZoneName: 'short' },
  { dateStyle: 'full', timeStyle: 'full' },
  { weekday: 'short', era: 'short', year: 'numeric', month: '2-digit', day: '2-digit' },
  { hour: 'numeric', minute: 'numeric', second: 'numeric', fractionalSecondDigits: 2, hourCycle: 'h23' },
]) {
  const format = DateTimeFormat('en-US', { timeZone, ...options });
  show(format.format(new Date(1720195627890)));
  parts(format.formatToParts(0));
}

for (const options of [{}, { minimumFractionDigits: 1 }, { type: 'ordinal' }]) {
  const rules = new PluralRules('en', options);
  show([0, 1, -1, 1.0001, 1.5, 2, 3, 11, 21, 112, 1003, NaN].map((number) => rules.select(number)).join());
}
for (const style of ['long', 'short', 'narrow']) {
  for (const type of ['conjunction', 'disjunction', 'unit']) {
    show(['', 'a', 'ab', 'abcd'].map((list) => new ListFormat('en', { style, type }).format(list)));
  }
  const relative = new RelativeTimeFormat('en', { style, numeric: 'auto' });
  for (const unit of ['year', 'quarters', 'month', 'week', 'days', 'hour', 'minute', 'second']) {
    show([-2, -1, 0, 1, 1.5].map((amount) => relative.format(amount, unit)).join('|'));
  }
}
parts(new ListFormat('en').formatToParts(new Set(['a', 'b', 'c'])));
parts(new RelativeTimeFormat('en').formatToParts(-1234.5, 'days'));
show(new RelativeTimeFormat('en').format(-0, 'day'));

const split = (granularity, text) =>
  Array.from(new Segmenter('en', { granularity }).segment(text), (each) => each.segment + (each.isWordLike ? '+' : ''));
show(split('grapheme', 'e\u0301👨‍👩‍👧🇫🇷🇩🇪\r\n한\ud800x'));
show(split('word', "It's  3.5 km, a_b __ ☕ ½ 漢 2024년 ABC한국"));
show(split('sentence', 'He said "Go.")  Then etc.  and so on!\nWhy?'));
const segments = new Segmenter().segment('a😀b');
show([-1, 0, 2, 3, 4].map((index) => segments.containing(index)), String(segments[Symbol.iterator]()));
show(split('sentence', `Yes.${' '.repeat(1e6)}No.`).length, split('grapheme', '🇫🇷'.repeat(500)).length);

for (const action of [
  () => Segmenter(),
  () => NumberFormat.prototype.format,
  () => DateTimeFormat('en').format(NaN),
  () => new ListFormat('en').format([1]),
  () => new RelativeTimeFormat('en').format(1, 'decade'),
  () => new RelativeTimeFormat('en').format(Infinity, 'day'),
  () => Intl.getCanonicalLocales('en_US'),
]) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.name);
  }
}

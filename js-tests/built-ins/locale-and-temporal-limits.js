// Pancake's own behaviour: this output does not come from Node.
for (const action of [
  () => (1).toLocaleString('de-DE'),
  () => (1).toLocaleString('en', { style: 'unit', unit: 'meter' }),
  () => new Date(0).toLocaleDateString('en', { calendar: 'hebrew' }),
  () => Temporal.PlainDate.from('2024-07-05[u-ca=chinese]').until('+200000-01-01[u-ca=chinese]', { largestUnit: 'month' }),
  () => Temporal.PlainDate.from('2024-07-05').toLocaleString('en', { dateStyle: 'long' }),
  () => Temporal.PlainTime.from('16:07').toLocaleString(),
  () => Temporal.ZonedDateTime.from('2024-07-05T16:07[America/Chicago]').toLocaleString(),
  () => new Intl.PluralRules('pl'),
  () => Intl.DateTimeFormat.supportedLocalesOf(['de', 'en-GB', 'en-US']),
  () => new Intl.Segmenter('ja', { granularity: 'word' }).segment('今日は晴れ'),
  () => new Intl.Segmenter('el', { granularity: 'sentence' }),
]) {
  try {
    console.log(action());
  } catch (error) {
    console.log(String(error));
  }
}

// Node 24 has Temporal only behind --harmony-temporal, which gave the expected output.
const show = (...values) => console.log(values.map(String).join(' | '));
const failure = (action) => {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
};

const date = Temporal.PlainDate.from({ year: 2024, month: 1, day: 31 });
show(date.add({ months: 1 }), failure(() => date.add({ months: 1 }, { overflow: 'reject' })), date.dayOfWeek);
show(date.until('2025-03-01', { largestUnit: 'year' }), date.toPlainYearMonth(), date.toPlainMonthDay());
show(date.toPlainDateTime('12:34:56.789').round('minute'), JSON.stringify({ date }), failure(() => date < date));
show(Temporal.PlainTime.from({ hour: -1, minute: 99 }), failure(() => new Temporal.PlainTime(-1)));

const night = Temporal.ZonedDateTime.from('2024-03-10T01:30[America/New_York]');
show(night.add({ hours: 1 }), night.add({ days: 1 }), night.hoursInDay, night.toInstant());
show(Temporal.Duration.from({ minutes: 150 }).round({ largestUnit: 'hour' }), Temporal.Duration.from('-P1DT2H').abs());
show(failure(() => Temporal.Duration.from({ days: 1, hours: -1 })), failure(() => new Temporal.Instant(10n ** 40n)));

show(new Date(86400001).toTemporalInstant(), failure(() => new Date(NaN).toTemporalInstant()));
const now = Temporal.Now.zonedDateTimeISO();
show(now.hour === new Date(now.epochMilliseconds).getHours());

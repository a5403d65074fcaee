// Texts with no zone are shown in local fields, so that the output is the same everywhere.
const zoned = [
  '2025', '2025-07', '2025-07-01', '2025-02-31', '2025-13-01', '2025-07-32', '2025-07-01Z', '+275760-09-13',
  '+275760-09-13T00:00:00.001Z', '-000001-01-01', '-000000-01-01T00:00Z', '2025-07-01T24:00Z', '2025-07-01T24:01Z',
  '2025-07-01t09:30:15.123456z', '2025-07-01T09:30:15.5+0530', '2025-07-01T09:30-08:00', '2025-07-01T09Z',
  '2025-07-01T09:30+05', '2025-07-01 09:30:15.25Z', '2025-07-01 09:30:15 +02:00', '2025-07-01 09:30:15+02',
  '2025-07-01 09:30:15 UTC', 'Tue, 01 Jul 2025 09:30:15 GMT', 'Tuesday, 01-Jul-25 09:30:15 GMT',
  'Tue Jul 01 2025 09:30:15 GMT+0100 (British (Summer) Time)', 'Tue Jul 01 09:30:15 +0000 2025',
  '1 July 2025 9:30 pm EST', 'July 1, 2025 PDT', 'July 1, 2025 GMT-5', 'July 1, 2025 9:30 CET',
];
const local = [
  '2025-07-01T09:30', '2025-07-01 09:30', '2025-7-1', '2025/07/01', '7/1/2025', '7/1/25', '7/1/50', '7.1.2025',
  '13/1/2025', '7/1/2025, 12:05:09 AM', '7/1/2025, 12:05:09\u202fPM', '7/1/2025 13:00 PM', 'July 2025', 'Jul 4',
  '2025 Jul 4', 'Sept 4, 2025', '4-Jul-2025', 'July 4th, 2025', 'Tue Jul  1 09:30:15 2025', '12', '13', '32', '0',
  'foo 2', 'foo2', '', 'July', '1751362215000', '20250701', '7/1/2025 9:60', '7/1/2025 9:30pm', '1 2 3 4',
  ' 2025-07-01', '2025-07-01T09:30 ', '9:30 Jul 1 2025', '2025-00-10', 'Jul 1 2025 9:30:15:250',
];
for (const text of zoned) console.log(JSON.stringify(text), new Date(text).toJSON());
for (const text of local) {
  const date = new Date(text);
  const fields = ['FullYear', 'Month', 'Date', 'Hours', 'Minutes', 'Seconds', 'Milliseconds'];
  console.log(JSON.stringify(text), isNaN(date) ? null : fields.map((name) => date['get' + name]()).join(' '));
}

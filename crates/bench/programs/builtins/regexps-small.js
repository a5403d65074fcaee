let total = 0;
for (let i = 0; i < 1.5e5; i++) {
  const date = `${2000 + (i % 30)}-0${1 + (i % 9)}-15`;
  total += /^\d{4}-\d\d-\d\d$/.test(date) + Number(/(?<year>\d+)-(\d+)/.exec(date).groups.year);
  total += date.replace(/-/g, '/').length + date.split(/[-0]/).length + date.match(/\d+/g).length;
  total += 'some_snake_case'.replace(/_(\w)/g, (_, letter) => letter.toUpperCase()).length;
}
console.log(total);

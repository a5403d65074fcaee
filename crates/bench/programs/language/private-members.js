class Account {
  static #opened = 0;
  #balance = 0;
  #history = [];
  constructor(owner) { this.owner = owner; Account.#opened++; }
  get balance() { return this.#balance; }
  set balance(amount) { this.#note(amount - this.#balance); this.#balance = amount; }
  #note(change) { if (this.#history.length < 3) this.#history.push(change); }
  static get opened() { return Account.#opened; }
}
class Savings extends Account {
  rate = 2;
  get balance() { return super.balance * this.rate; }
  set balance(amount) { super.balance = amount; }
}
let total = 0;
for (let i = 0; i < 4e5; i++) {
  const account = i & 1 ? new Savings('a') : new Account('b');
  for (let j = 0; j < 4; j++) account.balance += j;
  total += account?.balance ?? 0;
}
console.log(total, Account.opened);

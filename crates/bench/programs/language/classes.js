class Shape {
  #id;
  static made = 0;
  constructor() { this.#id = Shape.made++; }
  get id() { return this.#id; }
  describe() { return this.area() + this.id; }
}
class Box extends Shape {
  depth = 1;
  constructor(width, height) { super(); this.width = width; this.height = height; }
  area() { return this.width * this.height * this.depth; }
}
class Disc extends Shape {
  constructor(radius) { super(); this.radius = radius; }
  area() { return 3 * this.radius * this.radius; }
  describe() { return super.describe() + 1; }
}
let total = 0;
for (let i = 0; i < 3e6; i++) total = (total + (i & 1 ? new Box(i & 7, 3) : new Disc(i & 3)).describe()) % 1000003;
console.log(total);

import { assert, expect } from 'chai';

describe('a stack of pancakes', () => {
  let stack;
  beforeEach(() => (stack = [{ topping: 'lemon' }]));

  it('compares deeply', () => expect(stack).to.deep.equal([{ topping: 'lemon' }]).and.have.lengthOf(1));
  it('throws', () => assert.throws(() => stack[1].topping, TypeError));
  it('calls back', (done) => void setTimeout(done, 1));
  it('awaits', async () => expect(await Promise.resolve(new Set([1]))).to.include(1));
  it.skip('is skipped');

  describe('that is wrong', () => {
    it('shows a difference', () => expect(stack[0]).to.eql({ topping: 'jam' }));
    it('catches a late error', (done) => void setTimeout(() => assert.fail('late')));
  });
});

//! Pancake, a small JavaScript interpreter with a real event loop.

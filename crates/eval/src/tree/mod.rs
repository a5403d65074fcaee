//! The executable tree, built from the resolved AST on a function's first call.
//!
//! - A node is an [`Operation`](node::Operation) in its code's arena, run by one indirect call.
//! - Operations are generic over their operands and over what consumes their result, so
//!   `if (i < n)` or `x = this.y` is a single node.
//! - Statements form chains: each ends by passing to the next, in tail position. Only loops, `try`
//!   and iterator closing start a chain of their own, which leaves by one of [`Raw`]'s jump words.
//!
//! Each file here has one family of nodes, and the part of the [`Builder`](builder::Builder) that
//! makes them.
//!
//! [`Raw`]: crate::heap::Raw

mod builder;
mod cache;
mod calls;
mod chains;
mod classes;
mod elements;
mod entry;
mod exceptions;
mod globals;
mod iteration;
mod literals;
mod loops;
mod modify;
mod node;
mod operators;
mod predicates;
mod probes;
mod properties;
mod render;
mod scopes;
mod sink;
mod switch;
mod variables;

pub(crate) use cache::Cache;
pub(crate) use node::{Arena, Node};

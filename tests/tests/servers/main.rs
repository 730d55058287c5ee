//! What the servers promise, checked from outside.

#![cfg(test)]

mod calls;
mod lifecycle;
mod limits;
mod security;
mod streams;
mod telemetry;
mod wire;

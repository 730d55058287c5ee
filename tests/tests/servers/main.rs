//! What the servers promise, checked from outside.

#![cfg(test)]

mod calls;
mod demo;
mod lifecycle;
mod limits;
mod packs;
mod security;
mod streams;
mod telemetry;
mod wire;

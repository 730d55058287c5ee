//! What saidso's servers share: TLS, authentication, limits, health, telemetry and draining.
//!
//! A service supplies a function that adds its routes to an [`App`], and calls
//! [`run`]. Every call then passes through the same checks before it reaches a handler.

mod admin;
mod app;
mod args;
mod auth;
mod call;
pub mod client;
mod context;
mod ledger;
mod listener;
mod named_file;
mod reload;
mod server;
pub mod status;
mod telemetry;
mod text_file;
mod tls;
mod web;

pub use app::App;
pub use args::{Limits, ServerArgs, seconds};
pub use call::Caller;
pub use context::{Context, Responder, ResponseStream};
pub use ledger::Reservation;
pub use named_file::NamedFile;
pub use reload::Reloading;
pub use server::{BOTH, PREDICTOR, Program, VERIFIER, run, serve};

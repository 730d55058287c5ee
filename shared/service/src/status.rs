//! Refusals, each with the `google.rpc` details that clients act on.

use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

const DOMAIN: &str = "saidso";
const RETRY_AFTER: Duration = Duration::from_millis(250);

/// A field of the request is wrong.
pub fn invalid(field: &str, why: impl Into<String>) -> Status {
    let why = why.into();
    let details = ErrorDetails::with_bad_request_violation(field, &why);
    Status::with_error_details(Code::InvalidArgument, why, details)
}

/// A field is past a fixed limit, so the same request will never succeed.
pub fn too_large(field: &str, why: impl Into<String>) -> Status {
    let why = why.into();
    let mut details = ErrorDetails::with_bad_request_violation(field, &why);
    details.set_error_info("TOO_LARGE", DOMAIN, []);
    Status::with_error_details(Code::ResourceExhausted, why, details)
}

/// The server or the client's quota is full for now.
pub fn exhausted(subject: &str, why: impl Into<String>) -> Status {
    let why = why.into();
    let mut details = ErrorDetails::with_quota_failure_violation(subject, &why);
    details.set_error_info("FULL", DOMAIN, []).set_retry_info(Some(RETRY_AFTER));
    Status::with_error_details(Code::ResourceExhausted, why, details)
}

/// The server is stopping, or recycling the connection.
pub fn draining() -> Status {
    let mut details = ErrorDetails::with_error_info("DRAINING", DOMAIN, []);
    details.set_retry_info(Some(Duration::ZERO));
    Status::with_error_details(
        Code::Unavailable,
        "the server is draining: resume on a new connection",
        details,
    )
}

pub fn panicked() -> Status {
    Status::internal("the server failed on this request")
}

/// The client has neither sent nor read, as `verb` says, for `limit`.
pub(crate) fn idle(verb: &str, limit: Duration) -> Status {
    let why = format!("the client {verb} nothing for {} s, which is the limit", limit.as_secs_f64());
    Status::with_error_details(Code::DeadlineExceeded, why, ErrorDetails::with_error_info("IDLE", DOMAIN, []))
}

/// Whether the same call may succeed later, or on another replica.
pub fn is_retryable(status: &Status) -> bool {
    // A status with a source was made by the client's own transport, from a broken connection.
    status.code() == Code::Unavailable
        || status.get_details_retry_info().is_some()
        || std::error::Error::source(status).is_some()
}

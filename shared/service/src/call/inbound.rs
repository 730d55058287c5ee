//! Watches a request's body: the size of each message, idleness, and draining.

use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use http::Request;
use http_body::Frame;
use prost::bytes::Bytes;
use tokio::time::{Instant, Sleep};
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::Status;
use tonic::body::Body;

use super::{Caller, Kind};
use crate::{Limits, Reservation, status};

/// A gRPC message starts with a flag and a 32-bit length.
const PREFIX_BYTES: usize = 5;
/// Messages up to this size are covered by the limits on calls and streams.
const UNCOUNTED_BYTES: usize = 64 << 10;

/// The memory for a call's largest message. tonic keeps that buffer until the call ends.
pub(super) type MessageMemory = Arc<Mutex<Vec<Reservation>>>;

pub(super) struct Inbound {
    body: Body,
    caller: Caller,
    framing: Framing,
    max_message_bytes: usize,
    memory: MessageMemory,
    reserved: usize,
    idle_timeout: Duration,
    idle: Pin<Box<Sleep>>,
    waiting: bool,
    /// Only streams are interrupted: a unary call that has begun is answered.
    draining: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
}

impl Inbound {
    pub fn wrap(
        mut request: Request<Body>,
        caller: Caller,
        kind: Kind,
        limits: &Limits,
    ) -> (Request<Body>, MessageMemory) {
        request.extensions_mut().insert(caller.clone());
        let memory = MessageMemory::default();
        let request = request.map(|body| {
            Body::new(Self {
                body,
                draining: (kind == Kind::Stream).then(|| Box::pin(caller.draining.clone().cancelled_owned())),
                caller,
                framing: Framing::default(),
                max_message_bytes: if kind == Kind::Health { 1024 } else { limits.max_message_bytes },
                memory: Arc::clone(&memory),
                reserved: UNCOUNTED_BYTES,
                idle_timeout: limits.idle_timeout,
                idle: Box::pin(tokio::time::sleep(limits.idle_timeout)),
                waiting: false,
            })
        });
        (request, memory)
    }

    /// Refuses a message on its stated length, before any memory is spent on it.
    fn check(&mut self, data: &[u8]) -> Result<(), Status> {
        let (length, limit) = (self.framing.longest_message(data), self.max_message_bytes);
        if length > limit {
            let why = format!("the message has {length} bytes, and the limit is {limit}: stream it in parts");
            return Err(status::too_large("message", why));
        }
        if length > self.reserved {
            let more = length.max(2 * self.reserved).min(limit) - self.reserved;
            let reservation = self.caller.reserve_bytes(more)?;
            self.memory.lock().unwrap_or_else(PoisonError::into_inner).push(reservation);
            self.reserved += more;
        }
        Ok(())
    }
}

impl http_body::Body for Inbound {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = &mut *self;
        if this.draining.as_mut().is_some_and(|draining| draining.as_mut().poll(cx).is_ready()) {
            return Poll::Ready(Some(Err(status::draining())));
        }
        match Pin::new(&mut this.body).poll_frame(cx) {
            Poll::Ready(Some(Ok(frame))) => {
                this.waiting = false;
                Poll::Ready(Some(frame.data_ref().map_or(Ok(()), |data| this.check(data)).map(|()| frame)))
            }
            Poll::Ready(ended) => Poll::Ready(ended),
            Poll::Pending => {
                // Time in which the server chose not to read is not the client's idleness.
                if !std::mem::replace(&mut this.waiting, true) {
                    this.idle.as_mut().reset(Instant::now() + this.idle_timeout);
                }
                this.idle.as_mut().poll(cx).map(|()| Some(Err(status::idle("sent", this.idle_timeout))))
            }
        }
    }
}

/// Follows the length prefixes through a body that is cut anywhere.
#[derive(Default)]
struct Framing {
    prefix: Vec<u8>,
    unread: usize,
}

impl Framing {
    /// The length of the longest message that `data` announces.
    fn longest_message(&mut self, mut data: &[u8]) -> usize {
        let mut longest = 0;
        loop {
            let skipped = self.unread.min(data.len());
            self.unread -= skipped;
            let (prefix, rest) =
                data[skipped..].split_at((PREFIX_BYTES - self.prefix.len()).min(data.len() - skipped));
            self.prefix.extend_from_slice(prefix);
            let [_, a, b, c, d] = self.prefix[..] else { return longest };
            self.unread = u32::from_be_bytes([a, b, c, d]) as usize;
            longest = longest.max(self.unread);
            self.prefix.clear();
            data = rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_found_however_the_body_is_cut() {
        let message = |length: u32| [&[0], &length.to_be_bytes()[..], &vec![0xFF; length as usize]].concat();
        let body = [message(0), message(7), message(300), message(0), message(9)].concat();
        for size in 1..=body.len() {
            let mut framing = Framing::default();
            assert_eq!(
                body.chunks(size).map(|data| framing.longest_message(data)).max(),
                Some(300),
                "{size}"
            );
        }
    }
}

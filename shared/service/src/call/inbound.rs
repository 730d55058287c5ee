//! Watches a request's body: the size of each message, idleness, and draining.

use std::sync::{Arc, Mutex, PoisonError};

use futures_util::{StreamExt, stream};
use http::Request;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost::bytes::Bytes;
use tokio::time::timeout;
use tonic::Status;
use tonic::body::Body;

use super::{Caller, Kind};
use crate::admin::MAX_HEALTH_MESSAGE_BYTES;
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
    kind: Kind,
    limits: Limits,
    framing: Framing,
    memory: MessageMemory,
    reserved: usize,
}

impl Inbound {
    pub fn wrap(
        mut request: Request<Body>,
        caller: Caller,
        kind: Kind,
        limits: Limits,
    ) -> (Request<Body>, MessageMemory) {
        request.extensions_mut().insert(caller.clone());
        let memory = MessageMemory::default();
        let request = request.map(|body| {
            let (framing, memory) = (Framing::default(), Arc::clone(&memory));
            let inbound = Self { body, caller, kind, limits, framing, memory, reserved: UNCOUNTED_BYTES };
            let frames = stream::unfold(inbound, async |mut inbound| {
                inbound.next_frame().await.transpose().map(|frame| (frame, inbound))
            });
            Body::new(StreamBody::new(frames.fuse()))
        });
        (request, memory)
    }

    /// Time in which the server does not ask for a frame is not the client's idleness.
    async fn next_frame(&mut self) -> Result<Option<Frame<Bytes>>, Status> {
        let idle_timeout = self.limits.idle_timeout;
        let frame = tokio::select! {
            biased;
            // Only streams are interrupted: a unary call that has begun is answered.
            () = self.caller.draining.cancelled(), if self.kind == Kind::Stream => return Err(status::draining()),
            frame = timeout(idle_timeout, self.body.frame()) => frame,
        };
        let frame = frame.map_err(|_| status::idle("sent", idle_timeout))?.transpose()?;
        if let Some(data) = frame.as_ref().and_then(Frame::data_ref) {
            self.check(data)?;
        }
        Ok(frame)
    }

    /// Refuses a message on its stated length, before any memory is spent on it.
    fn check(&mut self, data: &[u8]) -> Result<(), Status> {
        let length = self.framing.longest_message(data);
        let limit =
            if self.kind == Kind::Health { MAX_HEALTH_MESSAGE_BYTES } else { self.limits.max_message_bytes };
        if length > limit {
            let why = format!("the message has {length} bytes, and the limit is {limit}: stream it in parts");
            return Err(status::too_large("message", why));
        }
        if length > self.reserved {
            // tonic's buffer grows by doubling.
            let more = length.max(2 * self.reserved).min(limit) - self.reserved;
            let reservation = self.caller.reserve_bytes(more)?;
            self.memory.lock().unwrap_or_else(PoisonError::into_inner).push(reservation);
            self.reserved += more;
        }
        Ok(())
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

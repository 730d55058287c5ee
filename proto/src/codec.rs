//! Protobuf, with a limit on what a request may decode to.
//!
//! An empty repeated message takes two bytes on the wire and hundreds in
//! memory, so a limit on a request's size alone would let it take gigabytes.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::LazyLock;

use prost::bytes::Buf;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost::{Message, Name};
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FileDescriptorSet};
use tonic::Status;
use tonic::codec::{BufferSettings, Codec, DecodeBuf, Decoder};
use tonic_prost::ProstEncoder;

/// About 50,000 hypotheses with ids and times.
const MAX_REQUEST_FIELDS: usize = 500_000;

/// For each message, the types of its fields that are messages too.
type Nesting = HashMap<String, HashMap<u32, String>>;

static NESTING: LazyLock<Nesting> = LazyLock::new(|| {
    let contracts = FileDescriptorSet::decode(crate::DESCRIPTORS).expect("the build script wrote these");
    let mut nesting = Nesting::new();
    for file in &contracts.file {
        index(file.package(), &file.message_type, &mut nesting);
    }
    nesting
});

fn index(scope: &str, messages: &[DescriptorProto], nesting: &mut Nesting) {
    for message in messages {
        let name = format!("{scope}.{}", message.name());
        index(&name, &message.nested_type, nesting);
        let nested = message.field.iter().filter(|field| field.r#type() == Type::Message);
        let nested =
            nested.map(|field| (field.number() as u32, field.type_name().trim_start_matches('.').into()));
        nesting.insert(name, nested.collect());
    }
}

/// Takes the fields of a message off `allowance`. Stops at a malformed one, which decoding will then report.
fn spend(message: &str, mut bytes: &[u8], allowance: &mut usize) -> Option<()> {
    let nested = NESTING.get(message)?;
    while !bytes.is_empty() {
        *allowance = allowance.checked_sub(1)?;
        let (number, wire_type) = decode_key(&mut bytes).ok()?;
        match nested.get(&number) {
            Some(inner) if wire_type == WireType::LengthDelimited => {
                let length = decode_varint(&mut bytes).ok()?;
                spend(inner, bytes.split_off(..usize::try_from(length).ok()?)?, allowance)?;
            }
            _ => skip_field(wire_type, number, &mut bytes, DecodeContext::default()).ok()?,
        }
    }
    Some(())
}

fn is_too_large(message: &str, bytes: &[u8]) -> bool {
    let mut allowance = MAX_REQUEST_FIELDS;
    spend(message, bytes, &mut allowance).is_none() && allowance == 0
}

pub struct BoundedCodec<T, U>(PhantomData<(T, U)>);

impl<T, U> Default for BoundedCodec<T, U> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T: Message + 'static, U: Name + Default + 'static> Codec for BoundedCodec<T, U> {
    type Encode = T;
    type Decode = U;
    type Encoder = ProstEncoder<T>;
    type Decoder = Self;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(BufferSettings::default())
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<T, U: Name + Default> Decoder for BoundedCodec<T, U> {
    type Item = U;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<U>, Status> {
        let bytes = buffer.copy_to_bytes(buffer.remaining());
        let is_request = U::NAME.ends_with("Request");
        if is_request && bytes.len() > MAX_REQUEST_FIELDS && is_too_large(&U::full_name(), &bytes) {
            let why = format!(
                "the message has over {MAX_REQUEST_FIELDS} fields, which is the limit: send it in parts"
            );
            return Err(Status::resource_exhausted(why));
        }
        let blame = if is_request { Status::invalid_argument } else { Status::internal };
        U::decode(bytes).map(Some).map_err(|error| blame(error.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::{Hypothesis, VerificationConfig, VerifyRequest};

    #[test]
    fn fields_count_at_any_depth_and_audio_counts_once() {
        let too_large =
            |request: VerifyRequest| is_too_large(&VerifyRequest::full_name(), &request.encode_to_vec());
        let watching = |spellings| {
            let watched_terms =
                vec![Hypothesis { spellings: vec![String::new(); spellings], ..Default::default() }];
            let config = Some(VerificationConfig { watched_terms, ..Default::default() });
            VerifyRequest { config, ..Default::default() }
        };
        assert!(!too_large(watching(MAX_REQUEST_FIELDS - 2)));
        assert!(too_large(watching(MAX_REQUEST_FIELDS - 1)));
        let looks_like_fields = [0x1A, 0].repeat(2 * MAX_REQUEST_FIELDS).into();
        assert!(!too_large(VerifyRequest { audio: looks_like_fields, ..Default::default() }));
    }
}

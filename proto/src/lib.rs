//! The gRPC contracts of saidso's services, generated from `saidso/v1/*.proto`.

mod codec;

/// Package `saidso.v1`.
#[allow(clippy::large_enum_variant, reason = "generated code")]
pub mod v1 {
    tonic::include_proto!("saidso.v1");
}

/// An encoded `FileDescriptorSet` of every contract, for server reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

//! Knows each method by its path, so that no caller can invent a metric label.

use std::collections::HashMap;
use std::sync::Arc;

use prost::Message;
use prost_types::FileDescriptorSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unary,
    Stream,
    Health,
}

#[derive(Clone, Debug)]
pub(super) struct Method {
    /// As in `saidso.v1.UtteranceVerificationService/Verify`.
    pub name: Arc<str>,
    pub kind: Kind,
}

pub(super) struct Methods {
    known: HashMap<String, Method>,
    unknown: Method,
}

impl Methods {
    pub fn new() -> Result<Self, prost::DecodeError> {
        let mut contracts = FileDescriptorSet::default();
        for encoded in [
            saidso_proto::DESCRIPTORS,
            tonic_health::pb::FILE_DESCRIPTOR_SET,
            tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
            tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
        ] {
            contracts.merge(encoded)?;
        }
        let mut known = HashMap::new();
        for file in &contracts.file {
            for service in &file.service {
                for method in &service.method {
                    let name = format!("{}.{}/{}", file.package(), service.name(), method.name());
                    let kind = match (file.package(), method.client_streaming()) {
                        ("grpc.health.v1", _) => Kind::Health,
                        (_, true) => Kind::Stream,
                        (_, false) => Kind::Unary,
                    };
                    known.insert(format!("/{name}"), Method { name: name.into(), kind });
                }
            }
        }
        Ok(Self { known, unknown: Method { name: "unknown".into(), kind: Kind::Unary } })
    }

    pub fn find(&self, path: &str) -> &Method {
        self.known.get(path).unwrap_or(&self.unknown)
    }
}

//! The phone heads and calibrations that come with the program.

pub(super) struct BuiltIn {
    pub name: &'static str,
    pub fingerprint: &'static str,
    pub width: usize,
    pub phone_head: Option<&'static [u8]>,
    pub calibration: &'static str,
}

static BUILT_IN: [BuiltIn; 3] = [
    BuiltIn {
        name: "whisper-tiny",
        fingerprint: "a290ff13",
        width: 384,
        phone_head: Some(include_bytes!("../../models/whisper-tiny.phones.safetensors")),
        calibration: include_str!("../../models/whisper-tiny.calibration.json"),
    },
    BuiltIn {
        name: "whisper-base",
        fingerprint: "078bc6ac",
        width: 512,
        phone_head: Some(include_bytes!("../../models/whisper-base.phones.safetensors")),
        calibration: include_str!("../../models/whisper-base.calibration.json"),
    },
    BuiltIn {
        name: "whisper-small",
        fingerprint: "baaa93bb",
        width: 768,
        phone_head: None,
        calibration: include_str!("../../models/whisper-small.calibration.json"),
    },
];

/// The published model that is nearest in size.
pub(super) fn nearest(width: usize) -> &'static BuiltIn {
    BUILT_IN.iter().min_by_key(|model| model.width.abs_diff(width)).unwrap_or(&BUILT_IN[0])
}

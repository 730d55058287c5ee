//! The phone heads and calibrations that come with the program.

pub(super) struct BuiltIn {
    pub name: &'static str,
    pub fingerprint: &'static str,
    pub width: usize,
    pub phone_head: &'static [u8],
    pub calibration: &'static str,
}

macro_rules! built_in {
    ($name:literal, $fingerprint:literal, $width:literal) => {
        BuiltIn {
            name: $name,
            fingerprint: $fingerprint,
            width: $width,
            phone_head: include_bytes!(concat!("../../models/", $name, ".phones.safetensors")),
            calibration: include_str!(concat!("../../models/", $name, ".calibration.json")),
        }
    };
}

static BUILT_IN: [BuiltIn; 1] = [built_in!("whisper-tiny", "a290ff13", 384)];

/// The published model that is nearest in size.
pub(super) fn nearest(width: usize) -> &'static BuiltIn {
    BUILT_IN.iter().min_by_key(|model| model.width.abs_diff(width)).unwrap_or(&BUILT_IN[0])
}

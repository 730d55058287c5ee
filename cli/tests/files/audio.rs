//! Audio as it really arrives gives the verdict and times of a clean file.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::workshop::{Outcome, Wav, Workshop, assert_near, at_rate, cells, clip, s16le};

const TIME_TOLERANCE: f64 = 0.1;

/// Verifies "computer" in each file, in one run.
fn verify_each(workshop: &Workshop, files: &[(&str, Vec<u8>)]) -> Outcome {
    files.iter().for_each(|(name, bytes)| workshop.write(name, bytes));
    let names: Vec<_> = files.iter().map(|(name, _)| *name).collect();
    workshop.run(&format!("verify {} --term computer --start 0.4 --end 1.0 --format json", names.join(" ")))
}

#[track_caller]
fn assert_like(row: &Value, clean: &Value, later_by: f64) {
    assert_eq!(row["decision"], "accept", "{row}");
    for time in ["start", "end"] {
        assert_near(&row[time], clean[time].as_f64().unwrap() + later_by, TIME_TOLERANCE);
    }
}

fn mu_law(sample: f32) -> u8 {
    let biased = (sample.abs() * 32_768.0).min(32_635.0) as u16 + 0x84;
    let exponent = biased.ilog2() - 7;
    !(u8::from(sample < 0.0) << 7 | (exponent as u8) << 4 | (biased >> (exponent + 3)) as u8 & 0x0f)
}

#[test]
fn sample_types_and_wrong_sizes_change_nothing() {
    let word = clip("computer");
    let int32: Vec<_> = word.iter().map(|sample| ((sample * 2_147_483_648.0) as i32).to_le_bytes()).collect();
    let int24: Vec<_> = int32.iter().flat_map(|bytes| &bytes[1..]).copied().collect();
    let float32: Vec<_> = word.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    let sized = |size| [Wav::PLAIN.header(size), s16le(&word)].concat();
    let files = [
        ("clean.wav", Wav::PLAIN.file(&s16le(&word))),
        ("int24.wav", Wav { bits: 24, extensible: true, ..Wav::PLAIN }.file(&int24)),
        ("int32.wav", Wav { bits: 32, ..Wav::PLAIN }.file(int32.as_flattened())),
        ("float32.wav", Wav { tag: 3, bits: 32, ..Wav::PLAIN }.file(&float32)),
        ("no-size.wav", sized(0)),
        ("signed-size.wav", sized(0x7fff_ffff)),
        ("piped.wav", sized(u32::MAX)),
        ("misnamed.mp3", sized(2 * word.len() as u32 + 8)),
    ];
    let mut verdicts =
        cells(&verify_each(&Workshop::new(), &files).rows(), &["decision", "score", "start", "end"]);
    assert_eq!(verdicts.len(), files.len());
    verdicts.dedup();
    assert!(verdicts.len() == 1 && verdicts[0].starts_with("accept"), "{verdicts:?}");
}

#[test]
fn rates_and_codecs_give_the_same_verdict_and_times() {
    let (workshop, word) = (Workshop::new(), clip("computer"));
    let pcm = |rate| Wav { rate, ..Wav::PLAIN }.file(&s16le(&at_rate(&word, rate)));
    let telephone: Vec<_> = at_rate(&word, 8000).into_iter().map(mu_law).collect();
    let mut files = vec![
        ("clean.wav", pcm(16_000)),
        ("8000.wav", pcm(8000)),
        ("mu-law.wav", Wav { tag: 7, bits: 8, rate: 8000, ..Wav::PLAIN }.file(&telephone)),
        ("44100.wav", pcm(44_100)),
        ("48000.wav", pcm(48_000)),
    ];
    for name in
        ["computer.flac", "computer.mp3", "computer.m4a", "computer.ogg", "computer.opus", "computer.webm"]
    {
        workshop.copy(&format!("shared/audio/tests/data/{name}"), name);
        files.push((name, std::fs::read(workshop.path(name)).unwrap()));
    }
    let rows = verify_each(&workshop, &files).rows();
    rows.iter().for_each(|row| assert_like(row, &rows[0], 0.0));
    let narrowband: Vec<_> = rows.into_iter().filter(|row| row["flags"][0] == "narrowband").collect();
    assert_eq!(cells(&narrowband, &["file"]), ["8000", "mu-law"]);
}

#[test]
fn unusable_audio_is_named_with_its_cause_and_spoils_no_other() {
    let files = [
        ("nan.wav", Wav { tag: 3, bits: 32, ..Wav::PLAIN }.file(&f32::NAN.to_le_bytes().repeat(16_000))),
        ("gsm.wav", Wav { tag: 0x31, ..Wav::PLAIN }.file(&[0; 650])),
        ("empty.wav", Vec::new()),
        ("page.wav", b"<html>Not found</html>".to_vec()),
        ("short.wav", Wav::PLAIN.file(&[])[..30].to_vec()),
        ("clean.wav", Wav::PLAIN.file(&s16le(&clip("computer")))),
    ];
    let workshop = Workshop::new();
    let outcome = verify_each(&workshop, &files);
    let causes = ["NaN", "GSM 6.10", "no audio", "not WAV, FLAC", "ends inside the WAV header", "accept"];
    for (row, cause) in cells(&outcome.rows(), &["decision", "error"]).iter().zip(causes) {
        assert!(row.contains(cause), "{row}");
    }
    assert!(outcome.stderr.contains("5 of 6 rows failed"), "{}", outcome.stderr);

    let alone = workshop.run("verify gsm.wav --term computer");
    assert!(!alone.succeeded && alone.stdout.is_empty() && alone.stderr.starts_with("error: gsm.wav: "));
    let unrated = workshop.run("verify clean.wav --term computer --encoding s16le");
    assert!(!unrated.succeeded && unrated.stderr.contains("--sample-rate"));
}

#[test]
fn each_side_of_a_call_is_heard_alone() {
    let workshop = Workshop::new();
    let trials = ["1", "2", "", "3"].map(|channel| format!("call.opus\trefund\t8.1\t8.7\t{channel}\n"));
    workshop.write("trials.tsv", format!("audio\tterm\tstart\tend\tchannel\n{}", trials.concat()));
    let rows = workshop.rows("verify --trials trials.tsv");
    assert_eq!(cells(&rows, &["decision", "channel"]), ["reject 1", "accept 2", "accept 2", "error 3"]);
}

#[test]
fn a_pipe_is_read_with_or_without_a_header() {
    let workshop = Workshop::new();
    workshop.copy("shared/audio/tests/data/computer.m4a", "computer.m4a");
    let raw = s16le(&at_rate(&clip("computer"), 48_000));
    let inputs = [
        ("", std::fs::read(workshop.path("computer.m4a")).unwrap()),
        (" --encoding s16le --sample-rate 48000", raw),
    ];
    let clean = &workshop.rows("verify computer.m4a --term computer")[0];
    for (options, bytes) in inputs {
        let mut command = workshop.command(&format!("verify - --term computer --format json{options}"));
        let mut process = command.stdin(Stdio::piped()).spawn().unwrap();
        process.stdin.take().unwrap().write_all(&bytes).unwrap();
        assert_like(&Outcome::from(process.wait_with_output().unwrap()).rows()[0], clean, 0.0);
    }
}

#[test]
fn times_are_exact_and_memory_is_flat_after_three_hours_at_44_khz() {
    let workshop = Workshop::new();
    let mut minute: Vec<_> = at_rate(&clip("computer"), 44_100).into_iter().map(mu_law).collect();
    minute.resize(60 * 44_100, mu_law(0.0));
    workshop.write("hits.tsv", "term\tstart\tend\ncomputer\t1:00.4\t1:01\ncomputer\t3:00:00.4\t3:00:01\n");
    let mut command = workshop.command("verify - --hypotheses hits.tsv --format json");
    let mut process = command.stdin(Stdio::piped()).spawn().unwrap();
    let status = format!("/proc/{}/status", process.id());
    let peak_kibibytes = || {
        let status = std::fs::read_to_string(&status).ok()?;
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse::<u32>().ok())
    };

    let mut pipe = process.stdin.take().unwrap();
    pipe.write_all(&Wav { tag: 7, bits: 8, rate: 44_100, ..Wav::PLAIN }.header(u32::MAX)).unwrap();
    let mut send = |minutes| (0..minutes).for_each(|_| pipe.write_all(&minute).unwrap());
    send(18);
    let early = peak_kibibytes();
    send(163);
    // Keeping the audio would take 1.7 GB. The margin is for a window's inference.
    assert!(early.zip(peak_kibibytes()).is_none_or(|(early, late)| late < early + 150_000));
    drop(pipe);

    let rows = Outcome::from(process.wait_with_output().unwrap()).rows();
    assert_eq!((&rows[1]["decision"], &rows[1]["score"]), (&"accept".into(), &rows[0]["score"]));
    assert_near(&rows[1]["start"], rows[0]["start"].as_f64().unwrap() + 10_740.0, 1e-6);
}

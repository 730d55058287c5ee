//! Trains packs with the real binary, then verifies, searches and evaluates with them.

use std::fs;
use std::path::Path;

use saidso_e2e::command;
use saidso_e2e::takes::{KEYWORDS, OTHER_WORDS, TAKES, take, write_folders, write_trials, write_wav};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

const TRAIN: &str = "train keywords clips --keywords one,two,five,six,nine";

/// Runs `saidso` in a folder. Gives its JSON rows and its warnings, or its error.
fn saidso(folder: &Path, arguments: &str) -> Result<(Vec<Value>, String), String> {
    let output = command(&format!("saidso {arguments} --format json"))
        .current_dir(folder)
        .output()
        .expect("saidso runs");
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        return Err(messages);
    }
    Ok((serde_json::from_slice(&output.stdout).expect("JSON rows"), messages))
}

fn rows(folder: &Path, arguments: &str) -> Vec<Value> {
    saidso(folder, arguments).expect(arguments).0
}

fn number(row: &Value, column: &str) -> f64 {
    row[column].as_f64().unwrap_or_else(|| panic!("no {column} in {row}"))
}

fn measure(rows: &[Value], name: &str, column: &str) -> f64 {
    number(rows.iter().find(|row| row["measure"] == name).expect(name), column)
}

fn with_clips() -> TempDir {
    let folder = tempdir().expect("a temporary folder");
    write_folders(folder.path(), &[&KEYWORDS[..], &OTHER_WORDS].concat());
    folder
}

/// New takes at two sample rates, then a keyword among other words with times that are off.
fn check_recipe(recipe: &str) {
    let folder = with_clips();
    let root = folder.path();
    let report = rows(root, &format!("{TRAIN} --recipe {recipe} --output words.pack"));
    assert_eq!(report.iter().map(|row| &row["term"]).collect::<Vec<_>>(), KEYWORDS);
    assert!(report.iter().all(|row| row["clips"] == TAKES && row["prior"] == 0.125), "{report:?}");

    for rate in [16_000, 8_000] {
        write_trials(root, rate);
        let table =
            rows(root, &format!("evaluate verification trials-{rate}.tsv --pack words.pack --method im"));
        assert!(measure(&table, "pooled_eer", "open_im") <= 5.0, "{rate}: {table:?}");
        assert!(measure(&table, "nce", "open_im") > 0.6, "{rate}: {table:?}");
    }

    let words = ["eight", "five", "computer", "two", "five"].map(|word| take(word, TAKES));
    write_wav(&root.join("talk.wav"), &words.concat(), 32_000);
    let start = |word: usize| words[..word].iter().map(Vec::len).sum::<usize>() as f64 / 16_000.0;
    let hinted = format!("--start {} --end {}", start(1) + 0.3, start(2) + 0.1);
    let verdicts = rows(
        root,
        &format!("verify talk.wav --pack words.pack --term FIVE --term two --term nine --term ten {hinted}"),
    );
    let decisions: Vec<_> = verdicts.iter().map(|row| &row["decision"]).collect();
    assert_eq!(decisions, ["accept", "reject", "reject", "error"], "{verdicts:?}");
    assert!((number(&verdicts[0], "start") - start(1) - 0.1).abs() < 0.2, "{verdicts:?}");

    fs::write(root.join("terms.txt"), "five\nsix\n").expect("a new file");
    let hits = rows(root, "search talk.wav --pack words.pack --terms terms.txt");
    assert_eq!(hits.iter().map(|row| &row["term"]).collect::<Vec<_>>(), ["five", "five"], "{hits:?}");
    assert!(number(&hits[1], "end") > start(4), "{hits:?}");

    for (name, samples) in [("silence", vec![0.0; 16_000]), ("click", take("one", 0)[3000..3300].to_vec())] {
        write_wav(&root.join(format!("{name}.wav")), &samples, 16_000);
        let verdicts = rows(root, &format!("verify {name}.wav --pack words.pack --term one --prior 0.999"));
        assert_eq!(verdicts[0]["decision"], "reject", "{name}");
    }
}

#[test]
fn the_paper_recipe_learns_its_keywords() {
    check_recipe("paper");
}

#[test]
fn the_fast_recipe_learns_its_keywords() {
    check_recipe("fast");
}

#[test]
fn the_few_shot_recipe_learns_its_keywords() {
    check_recipe("few-shot");
}

#[test]
fn few_shot_learns_one_keyword_whose_name_is_not_its_sound() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    let clips = write_folders(root, &["hey-zorvik"]);
    fs::rename(clips.join("hey-zorvik"), clips.join("wake_word")).unwrap();
    let (_, warnings) =
        saidso(root, "train keywords clips --recipe few-shot --clips-per-keyword 5 -o wake.pack").unwrap();
    assert!(
        warnings.contains("only their clips are used: wake_word") && warnings.contains("backwards"),
        "{warnings}"
    );

    for (word, decision) in [("hey-zorvik", "accept"), ("computer", "reject"), ("lights-on", "reject")] {
        write_wav(&root.join("new.wav"), &take(word, TAKES), 16_000);
        let verdicts = rows(root, "verify new.wav --pack wake.pack --term Wake-Word");
        assert_eq!(verdicts[0]["decision"], decision, "{word}: {verdicts:?}");
    }
    let error = saidso(root, "verify new.wav --pack wake.pack --term wake_word --method cohort").unwrap_err();
    assert!(error.contains("only one"), "{error}");
}

#[test]
fn a_folder_a_manifest_and_a_kaldi_directory_give_one_pack_on_any_threads() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    let words = ["five", "nine", "one"];
    write_folders(root, &words);
    let (mut manifest, mut recordings, mut text) = (String::new(), String::new(), String::new());
    for (word, number) in words.iter().flat_map(|word| (0..TAKES).map(move |number| (word, number))) {
        let path = root.join(format!("clips/{word}/{number}.wav"));
        manifest += &format!("{}\n", json!({ "audio_filepath": path, "text": word }));
        recordings += &format!("{word}-{number} {}\n", path.display());
        text += &format!("{word}-{number} {word}\n");
    }
    fs::create_dir(root.join("data")).unwrap();
    for (name, content) in [("train.jsonl", manifest), ("data/wav.scp", recordings), ("data/text", text)] {
        fs::write(root.join(name), content).unwrap();
    }
    let train = |source: &str| {
        rows(root, &format!("train keywords {source} --recipe paper --output words.pack"));
        fs::read(root.join("words.pack")).unwrap()
    };
    let first = train("clips --threads 1");
    assert!(first == train("train.jsonl --threads 2") && first == train("data --threads 3"));
    assert!(first != train("clips --seed 1"));
}

#[test]
fn unusable_clips_are_named_and_too_few_leave_the_old_pack_alone() {
    let folder = with_clips();
    let root = folder.path();
    fs::write(root.join("clips/one/0.wav"), "not audio").unwrap();
    write_wav(&root.join("clips/two/0.wav"), &[0.0; 8000], 16_000);
    write_wav(&root.join("clips/six/0.wav"), &take("six", 0).repeat(30), 16_000);
    let train = format!("{TRAIN} --recipe paper --output words.pack");
    let (report, warnings) = saidso(root, &train).unwrap();
    assert_eq!(report.iter().map(|row| &row["clips"]).collect::<Vec<_>>(), [5, 5, 6, 5, 6]);
    for expected in ["clips/one/0.wav: ", "clips/two/0.wav: it is silent", "clips/six/0.wav: it lasts over"] {
        assert!(warnings.contains(expected), "{warnings}");
    }

    let before = fs::read(root.join("words.pack")).unwrap();
    fs::write(root.join("clips/one/1.wav"), "").unwrap();
    let error = saidso(root, &train).unwrap_err();
    assert!(error.contains("needs 5 usable clips") && error.contains("\"one\" has 4"), "{error}");
    assert!(fs::read(root.join("words.pack")).unwrap() == before);
    let error = saidso(root, "train keywords clips --keywords two,twelve --output words.pack").unwrap_err();
    assert!(error.contains("\"twelve\" has 0"), "{error}");
}

#[test]
fn a_damaged_or_newer_pack_is_refused_with_the_reason() {
    let folder = with_clips();
    let root = folder.path();
    rows(root, &format!("{TRAIN} --recipe paper --output words.pack"));
    let whole = fs::read(root.join("words.pack")).unwrap();
    let changed = |place: usize| [&whole[..place], &[whole[place] ^ 2], &whole[place + 1..]].concat();
    let cases = [
        (Vec::new(), "not a pack"),
        (changed(0), "not a pack"),
        (changed(12), "upgrade saidso"),
        (changed(whole.len() / 2), "damaged"),
        (whole[..20].to_vec(), "cut short"),
        (whole[..whole.len() - 1].to_vec(), "cut short"),
    ];
    for (bytes, reason) in cases {
        fs::write(root.join("bad.pack"), bytes).unwrap();
        let error = saidso(root, "verify clips/one/0.wav --term one --pack bad.pack").unwrap_err();
        assert!(error.contains("bad.pack") && error.contains(reason), "{error}");
    }
}

#[test]
fn the_training_report_is_a_term_list_whose_priors_give_the_posterior() {
    let folder = with_clips();
    let root = folder.path();
    let train = command(&format!("saidso {TRAIN} --recipe paper --prior one=0.00001 -o words.pack"))
        .current_dir(root)
        .output();
    fs::write(root.join("keywords.tsv"), train.unwrap().stdout).unwrap();
    let verdict = &rows(root, "verify clips/one/0.wav --pack words.pack --terms keywords.tsv")[0];
    let odds = number(verdict, "score").exp() * 0.00001 / 0.99999;
    assert!((0.001..100.0).contains(&odds), "the prior must matter: {verdict}");
    assert!((number(verdict, "probability") - odds / (1.0 + odds)).abs() < 1e-3, "{verdict}");
}

#[test]
fn evaluation_gives_the_papers_table_and_a_plot() {
    let folder = with_clips();
    let root = folder.path();
    rows(root, &format!("{TRAIN} --recipe paper --output words.pack"));
    // Calling the unknown word a keyword, once, must show in that keyword's row and no other.
    let trials = fs::read_to_string(write_trials(root, 16_000)).unwrap();
    fs::write(
        root.join("wrong.tsv"),
        trials.replace("zero-6-16000.wav\tsix\t0", "two-6-16000.wav\tone\t1") + "gone.wav\tone\t0\n",
    )
    .unwrap();
    let (table, warnings) =
        saidso(root, "evaluate verification wrong.tsv --pack words.pack --plot det.svg").unwrap();
    assert!(warnings.contains("1 of 61 trials failed") && warnings.contains("gone.wav"), "{warnings}");

    assert_eq!(table.iter().take(5).map(|row| &row["term"]).collect::<Vec<_>>(), KEYWORDS);
    for column in ["closed_im", "closed_cohort", "closed_antiword", "open_im", "open_direct"] {
        let rates: Vec<f64> = table.iter().take(5).map(|row| number(row, column)).collect();
        assert!(rates[0] > 0.0 && (column != "closed_im" || rates[1..] == [0.0; 4]), "{column}: {rates:?}");
        assert!((measure(&table, "mean_eer", column) - rates.iter().sum::<f64>() / 5.0).abs() < 0.01);
        assert!(measure(&table, "milliseconds", column) > 0.0);
    }
    assert!(fs::read_to_string(root.join("det.svg")).unwrap().contains("antiword"));

    let typed = rows(root, "evaluate verification trials-16000.tsv");
    assert!(measure(&typed, "pooled_eer", "open_im") < 15.0, "{typed:?}");
}

//! Fetches OpenAI's published weights into the user's cache.

use std::env;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use ureq::tls::{RootCerts, TlsConfig};

use crate::ModelError;

/// Told the bytes fetched so far, and the total.
pub type DownloadProgress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// A published model, pinned by checksum.
#[derive(Debug)]
pub struct Release {
    pub name: &'static str,
    files: [PinnedFile; 4],
}

#[derive(Debug)]
struct PinnedFile {
    name: &'static str,
    size: u64,
    sha256: &'static str,
}

const fn pinned(name: &'static str, size: u64, sha256: &'static str) -> PinnedFile {
    PinnedFile { name, size, sha256 }
}

const TOKENIZER: PinnedFile =
    pinned("tokenizer.json", 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566");

static RELEASES: [Release; 3] = [
    Release {
        name: "whisper-tiny",
        files: [
            pinned("config.json", 1_983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
            pinned(
                "generation_config.json",
                3_747,
                "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
            ),
            pinned(
                "model.safetensors",
                151_061_672,
                "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
            ),
            TOKENIZER,
        ],
    },
    Release {
        name: "whisper-base",
        files: [
            pinned("config.json", 1_983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
            pinned(
                "generation_config.json",
                3_807,
                "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
            ),
            pinned(
                "model.safetensors",
                290_403_936,
                "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
            ),
            TOKENIZER,
        ],
    },
    Release {
        name: "whisper-small",
        files: [
            pinned("config.json", 1_967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
            pinned(
                "generation_config.json",
                3_868,
                "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
            ),
            pinned(
                "model.safetensors",
                966_995_080,
                "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
            ),
            TOKENIZER,
        ],
    },
];

impl Release {
    /// Takes `whisper-tiny`, `openai/whisper-tiny` or `tiny`, and likewise `base` and `small`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let size = name.trim_start_matches("openai/").trim_start_matches("whisper-");
        RELEASES.iter().find(|release| release.name.strip_prefix("whisper-") == Some(size))
    }

    /// The folder that holds this model, after downloading what the cache lacks.
    ///
    /// The cache is `SAIDSO_CACHE`, else `saidso` under `HF_HOME` or under the
    /// system's cache folder. `HF_ENDPOINT` names a mirror.
    pub fn fetch(&self, progress: DownloadProgress) -> Result<PathBuf, ModelError> {
        let setting = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared_cache = || Some(setting("HF_HOME").or_else(dirs::cache_dir)?.join("saidso"));
        let cache = setting("SAIDSO_CACHE").or_else(shared_cache).ok_or(ModelError::NoCache)?;
        let endpoint = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        self.fetch_from(endpoint.as_deref().unwrap_or("https://huggingface.co"), &cache, progress)
    }

    fn fetch_from(
        &self,
        endpoint: &str,
        cache: &Path,
        progress: DownloadProgress,
    ) -> Result<PathBuf, ModelError> {
        let folder = cache.join(self.name);
        // Only checked files ever get these names, so the size is enough to trust one.
        let is_cached =
            |file: &PinnedFile| folder.join(file.name).metadata().is_ok_and(|found| found.len() == file.size);
        let missing: Vec<&PinnedFile> = self.files.iter().filter(|file| !is_cached(file)).collect();
        let (mut done, total) = (0, missing.iter().map(|file| file.size).sum());
        for file in missing {
            let unwritable =
                |error| ModelError::file(&folder, format!("{error}; set SAIDSO_CACHE to a writable folder"));
            let mut partial =
                std::fs::create_dir_all(&folder).and_then(|()| partial_file(&folder)).map_err(unwritable)?;
            let url =
                format!("{}/openai/{}/resolve/main/{}", endpoint.trim_end_matches('/'), self.name, file.name);
            download(&url, file, &mut partial, |bytes| progress(done + bytes, total)).map_err(|error| {
                ModelError::Download {
                    url,
                    reason: error.to_string(),
                    model: self.name,
                    files: self.files.each_ref().map(|file| file.name).join(", "),
                }
            })?;
            partial.persist(folder.join(file.name)).map_err(|error| unwritable(error.error))?;
            done += file.size;
        }
        Ok(folder)
    }
}

/// A temporary file with ordinary permissions, since another user may serve from this cache.
fn partial_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))
}

fn download(
    url: &str,
    file: &PinnedFile,
    target: &mut NamedTempFile,
    progress: impl Fn(u64),
) -> io::Result<()> {
    let agent = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_recv_response(Some(Duration::from_secs(300)))
        .timeout_recv_body(Some(Duration::from_secs(3 * 3600)))
        .build()
        .new_agent();
    let response = agent.get(url).call().map_err(io::Error::other)?;
    let mut body = response.into_body().into_reader().take(file.size + 1);
    let (mut digest, mut buffer, mut fetched) = (Sha256::new(), vec![0; 1 << 16], 0);
    while let count @ 1.. = body.read(&mut buffer)? {
        digest.update(&buffer[..count]);
        target.write_all(&buffer[..count])?;
        fetched += count as u64;
        progress(fetched);
    }
    if hex(&digest.finalize()) != file.sha256 {
        return Err(io::Error::other("the file does not match its pinned checksum"));
    }
    target.as_file().sync_all()
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::BufRead;
    use std::net::TcpListener;

    use super::*;

    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    const RELEASE: Release = Release {
        name: "whisper-test",
        files: [pinned("a", 3, ABC), pinned("b", 3, ABC), pinned("c", 3, ABC), pinned("d", 3, ABC)],
    };

    /// Answers one request with each body, then hangs up on any others.
    fn hub(bodies: &'static [&str]) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (index, connection) in listener.incoming().enumerate() {
                let mut connection = connection.unwrap();
                io::BufReader::new(&connection).lines().find(|line| line.as_ref().unwrap().is_empty());
                if let Some(body) = bodies.get(index) {
                    write!(
                        connection,
                        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 3\r\n\r\n{body}"
                    )
                    .unwrap();
                }
            }
        });
        endpoint
    }

    #[test]
    fn downloads_once_and_then_needs_no_network() {
        let (cache, endpoint) = (tempfile::tempdir().unwrap(), hub(&["abc"; 4]));
        let last = std::sync::Mutex::new((0, 0));
        let folder = RELEASE
            .fetch_from(&endpoint, cache.path(), &|done, total| *last.lock().unwrap() = (done, total))
            .unwrap();
        assert_eq!(std::fs::read(folder.join("d")).unwrap(), b"abc");
        assert_eq!(*last.lock().unwrap(), (12, 12));
        assert_eq!(RELEASE.fetch_from(&endpoint, cache.path(), &|_, _| {}).unwrap(), folder);
    }

    #[test]
    fn a_changed_file_never_reaches_the_cache() {
        let cache = tempfile::tempdir().unwrap();
        let error = RELEASE.fetch_from(&hub(&["abd"]), cache.path(), &|_, _| {}).unwrap_err();
        assert!(error.to_string().contains("checksum"), "{error}");
        assert_eq!(cache.path().join("whisper-test").read_dir().unwrap().count(), 0);
    }

    #[test]
    fn without_a_network_the_error_says_what_to_do() {
        let cache = tempfile::tempdir().unwrap();
        let error = RELEASE.fetch_from(&hub(&[]), cache.path(), &|_, _| {}).unwrap_err().to_string();
        assert!(error.contains("--model") && error.contains("HF_ENDPOINT"), "{error}");
    }
}

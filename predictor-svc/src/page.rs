//! The web page, built into the binary. It holds nothing private: its script calls the same API as any client.

use axum::Router;
use axum::http::{HeaderName, header};
use axum::routing::get;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &[u8]); 13] = [
    ("/", "text/html; charset=utf-8", include_bytes!("../web/index.html")),
    ("/web/page.css", "text/css; charset=utf-8", include_bytes!("../web/page.css")),
    ("/web/icon.svg", "image/svg+xml", include_bytes!("../web/icon.svg")),
    ("/web/main.js", SCRIPT, include_bytes!("../web/main.js")),
    ("/web/api.js", SCRIPT, include_bytes!("../web/api.js")),
    ("/web/dom.js", SCRIPT, include_bytes!("../web/dom.js")),
    ("/web/meter.js", SCRIPT, include_bytes!("../web/meter.js")),
    ("/web/audit.js", SCRIPT, include_bytes!("../web/audit.js")),
    ("/web/verify.js", SCRIPT, include_bytes!("../web/verify.js")),
    ("/web/clip.js", SCRIPT, include_bytes!("../web/clip.js")),
    ("/web/waveform.js", SCRIPT, include_bytes!("../web/waveform.js")),
    ("/web/vendor/connect.js", SCRIPT, include_bytes!("../web/vendor/connect.js")),
    // The script builds its client from these, so it cannot fall behind the contracts.
    ("/web/contracts.binpb", "application/x-protobuf", saidso_proto::DESCRIPTORS),
];

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-cache"),
];

pub fn routes() -> Router {
    FILES.into_iter().fold(Router::new(), |router, (path, kind, content)| {
        router.route(path, get(move || async move { (HEADERS, [(header::CONTENT_TYPE, kind)], content) }))
    })
}

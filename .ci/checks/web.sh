# The web page works in headless Chromium, and its vendored client is what its sources build.
set -euo pipefail

source .ci/debian.sh
need chromium chromium fonts-liberation
need npm npm
for folder in predictor-svc/web/vendor tests/web; do
    npm install --prefix "$folder" --no-package-lock --no-audit --no-fund --silent
done

committed=$(cksum <predictor-svc/web/vendor/connect.js)
npm run --prefix predictor-svc/web/vendor --silent build
[ "$committed" = "$(cksum <predictor-svc/web/vendor/connect.js)" ] || { echo "connect.js is out of date"; exit 1; }

tests/web/node_modules/.bin/prettier --print-width 110 --check predictor-svc/web/*.{js,css,html} tests/web/*.js
CHROMIUM=$(command -v chromium) node tests/web/page.test.js

# shellcheck shell=bash
source tasks/setup.d/languages.sh
linters=$WASMADA_TOOLS/js-linters
packages=(@biomejs/biome@2.6.11 typescript@7.1.2 @types/node@20.19.0 acorn@8.19.2 esbuild@0.28.2)
if [[ $(cat "$linters/.packages" 2>/dev/null) != "${packages[*]}" ]]; then
    say "installing ${packages[*]}"
    npm install --silent --no-audit --no-fund --prefix "$linters" "${packages[@]}" >&2
    echo "${packages[*]}" >"$linters/.packages"
fi

git ls-files -z '*.js' '*.ts' |
    xargs -0 "$linters/node_modules/.bin/biome" check --error-on-warnings --config-path tasks/lint.d/biome.json
"$linters/node_modules/.bin/tsc" --project tasks/lint.d/tsconfig.json
# What runs in Node is checked beside its packages.
rm -rf "$linters/node" && cp -r plugins/sdk-js/node "$linters/node"
(cd "$linters" && node_modules/.bin/tsc --noEmit --strict --checkJs --target esnext --module preserve --types node node/*.js)

//! Compiling a guest costs a new host more than all else that it does in a test.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use super::{path, puppet, wasmada};

/// Makes a cache that has downloaded nothing, but holds the code of the guests that most tests load.
pub fn fill_cache(folder: &Path) {
    static FILES: LazyLock<Vec<(OsString, Vec<u8>)>> = LazyLock::new(|| {
        let cache = tempfile::tempdir().unwrap();
        let builtins = ["noop", "rules"].map(|name| path(&format!("host/builtin/{name}.wasm")));
        for module in builtins.into_iter().chain([puppet()]) {
            let mut inspect = wasmada();
            inspect.env("WASMADA_CACHE_DIR", cache.path());
            // One that wants a config is refused, but only once it is compiled.
            inspect.arg("inspect").arg(module).output().unwrap();
        }
        let files = fs::read_dir(&cache).unwrap().map(Result::unwrap);
        Vec::from_iter(files.map(|file| (file.file_name(), fs::read(file.path()).unwrap())))
    });
    fs::create_dir_all(folder).unwrap();
    for (name, bytes) in FILES.iter() {
        fs::write(folder.join(name), bytes).unwrap();
    }
}

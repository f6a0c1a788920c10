//! A plugin without the SDK, which offers Retain and exports only `configure`.

#[unsafe(no_mangle)]
extern "C" fn cabi_realloc(_: usize, _: usize, _: usize, size: usize) -> *mut u64 {
    vec![0; size + 1].leak().as_mut_ptr()
}

#[unsafe(export_name = "wasmada:interpreter/lifecycle@0.1.0#configure")]
extern "C" fn configure(_: usize, _: usize) -> usize {
    let words = |words: &[usize]| words.to_vec().leak().as_ptr() as usize;
    let target = words(&["v1".as_ptr() as usize, 2, "Pod".as_ptr() as usize, 3]);
    let retain = words(&[1]);
    words(&[0, words(&[target, 1, retain, 1]), 1])
}

fn main() -> std::process::ExitCode {
    wasmada::cli::main()
}

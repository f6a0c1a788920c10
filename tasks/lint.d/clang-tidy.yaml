WarningsAsErrors: "*"
HeaderFilterRegex: plugins/sdk-c/
Checks:
  - bugprone-*
  - clang-analyzer-*
  - clang-diagnostic-*
  # The hooks' parameters are in the order that the WIT gives them.
  - -bugprone-easily-swappable-parameters
  # An instance ends with its call, so nothing is freed.
  - -clang-analyzer-unix.Malloc
  # It asks for C11's optional Annex K, which wasi-libc lacks.
  - -clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling

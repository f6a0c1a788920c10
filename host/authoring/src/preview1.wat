;; WASI preview 1, which Go and C are compiled against, for a guest that has clocks, random
;; numbers, two output streams and nothing else.
;;
;; Wasmtime's own adapter keeps a stream open once it has been written to, which rules out a
;; snapshot, and takes its state from the guest's allocator, which Go cannot run while it is
;; starting. This one has no state.

(import "env" "memory" (memory 0))
(import "wasmada:interpreter/host@0.1.0" "now" (func $wall_clock (result i64)))
(import "wasi:clocks/monotonic-clock@0.2.0" "now" (func $monotonic_clock (result i64)))
(import "wasi:random/random@0.2.0" "get-random-u64" (func $random (result i64)))
(import "wasi:cli/exit@0.2.0" "exit" (func $exit (param i32)))
(import "wasi:cli/stdout@0.2.0" "get-stdout" (func $stdout (result i32)))
(import "wasi:cli/stderr@0.2.0" "get-stderr" (func $stderr (result i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.blocking-write-and-flush"
  (func $write (param i32 i32 i32 i32)))
(import "wasi:io/streams@0.2.0" "[resource-drop]output-stream" (func $close (param i32)))

;; Many programs take it for granted that they have a name, as klog does. It is "plugin".
(func (export "args_sizes_get") (param $count i32) (param $bytes i32) (result i32)
  (i32.store (local.get $count) (i32.const 1))
  (i32.store (local.get $bytes) (i32.const 8))
  (i32.const 0))

(func (export "args_get") (param $pointers i32) (param $text i32) (result i32)
  (i32.store (local.get $pointers) (local.get $text))
  (i64.store (local.get $text) (i64.const 0x6e6967756c70))
  (i32.const 0))

(func (export "environ_sizes_get") (param $count i32) (param $bytes i32) (result i32)
  (i32.store (local.get $count) (i32.const 0))
  (i32.store (local.get $bytes) (i32.const 0))
  (i32.const 0))

(func (export "environ_get") (param i32 i32) (result i32)
  (i32.const 0))

(func (export "clock_time_get") (param $clock i32) (param i64) (param $time i32) (result i32)
  (i64.store (local.get $time)
    (if (result i64) (local.get $clock) (then (call $monotonic_clock)) (else (call $wall_clock))))
  (i32.const 0))

(func (export "random_get") (param $at i32) (param $left i32) (result i32)
  (loop $next
    (if (local.get $left) (then
      (local.set $left (i32.sub (local.get $left) (i32.const 1)))
      (i64.store8 (i32.add (local.get $at) (local.get $left)) (call $random))
      (br $next))))
  (i32.const 0))

;; Writes up to 4 KiB of the first buffer that is not empty. The caller repeats a short write.
(func (export "fd_write")
  (param $fd i32) (param $buffers i32) (param $count i32) (param $written i32) (result i32)
  (local $length i32) (local $stream i32) (local $borrowed i64)
  (if (i32.gt_u (i32.sub (local.get $fd) (i32.const 1)) (i32.const 1))
    (then (return (i32.const 8 (; badf ;)))))
  (i32.store (local.get $written) (i32.const 0))
  (loop $next
    (if (i32.eqz (local.get $count)) (then (return (i32.const 0))))
    (if (i32.eqz (local.tee $length (i32.load offset=4 (local.get $buffers)))) (then
      (local.set $buffers (i32.add (local.get $buffers) (i32.const 8)))
      (local.set $count (i32.sub (local.get $count) (i32.const 1)))
      (br $next))))
  (if (i32.gt_u (local.get $length) (i32.const 4096)) (then (local.set $length (i32.const 4096))))

  (local.set $stream
    (if (result i32) (i32.eq (local.get $fd) (i32.const 1)) (then (call $stdout)) (else (call $stderr))))
  ;; The write's result needs 12 bytes: the caller's 4, and the 8 after them, which are put back.
  (local.set $borrowed (i64.load offset=4 (local.get $written)))
  (call $write (local.get $stream) (i32.load (local.get $buffers)) (local.get $length) (local.get $written))
  (i64.store offset=4 (local.get $written) (local.get $borrowed))
  (call $close (local.get $stream))
  (i32.store (local.get $written) (local.get $length))
  (i32.const 0))

;; Nothing is ever ready. Go asks again until its timer is due.
(func (export "poll_oneoff") (param i32 i32 i32) (param $events i32) (result i32)
  (i32.store (local.get $events) (i32.const 0))
  (i32.const 0))

(func (export "sched_yield") (result i32)
  (i32.const 0))

(func (export "proc_exit") (param $status i32)
  (call $exit (i32.ne (local.get $status) (i32.const 0)))
  (unreachable))

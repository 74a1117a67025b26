// Each kernel has a bug unless MENDED is 1. A comment after a line names the rule whose finding gives that line.
// There are 4 groups of 64. x counts from 0, out and flags are zeros, and nothing has written the device's memory.
#define KERNEL(name) \
  kernel void name(global int* x, global int* out, global int* fresh, global atomic_int* flags, int n)
#define I get_global_id(0)
#define L get_local_id(0)
#define G get_group_id(0)
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE
#define DEVICE memory_scope_device

KERNEL(no_barrier_after_a_fill) {
  local int tile[64];
  tile[L] = x[I];  // data-race
  if (MENDED) barrier(LOCAL);
  out[I] = tile[63 - L];  // data-race
}

KERNEL(no_barrier_before_a_refill) {
  local int tile[64];
  for (int round = 0; round < n; round++) {
    if (MENDED) barrier(LOCAL);
    tile[L] = x[L + round];  // data-race
    barrier(LOCAL);
    out[I] += tile[63];  // data-race
  }
}

KERNEL(a_barrier_for_the_wrong_memory) {
  x[I] = n;  // data-race
  barrier(MENDED ? GLOBAL : LOCAL);
  out[I] = x[I ^ 32];  // data-race
}

KERNEL(a_barrier_for_too_few) {
  local int tile[64];
  tile[L] = x[I];  // data-race
  if (MENDED) barrier(LOCAL); else sub_group_barrier(LOCAL);
  out[I] = tile[L & 15];  // data-race
}

KERNEL(a_barrier_between_groups) {
  x[I] = n;  // data-race
  barrier(GLOBAL);
  out[I] = x[I ^ (MENDED ? 32 : 64)];  // data-race
}

KERNEL(a_sum_without_atomics) {
  if (MENDED) atomic_add(out, x[I]);
  else if (L == 0) out[0] += x[I];  // data-race
}

KERNEL(a_plain_read_of_a_counter) {
  atomic_fetch_add_explicit(flags, 1, memory_order_relaxed, DEVICE);  // data-race
  if (I == 200) out[0] = MENDED ? atomic_load(flags) : *(global int*)flags;  // data-race
}

KERNEL(different_values_in_one_place) {
  if (I < 2) out[0] = MENDED ? n : x[I];  // data-race
}

KERNEL(neighbouring_bytes) {
  ((global char*)out)[I] = 1;  // data-race
  if (I == 255) x[0] = ((global char*)out)[MENDED ? 255 : 3];  // data-race
}

typedef struct { int parts[9]; } Wide;
KERNEL(a_copy_of_a_struct) {
  if (I == 0) out[17] = n;  // data-race
  if (I == 70) ((global Wide*)x)[0] = ((global Wide*)out)[MENDED ? 2 : 1];  // data-race
}

KERNEL(lanes_with_no_barrier) {
  local int tile[64];
  tile[L] = x[I];  // relies-on-lock-step
  if (MENDED) sub_group_barrier(LOCAL);
  out[I] = tile[L ^ 1];  // relies-on-lock-step
}

#define HAND_OVER(name, RELEASE, ACQUIRE, scope, READER)                     \
  KERNEL(name) {                                                             \
    if (I == 0) {                                                            \
      x[0] = n;                                                              \
      atomic_store_explicit(flags, 1, RELEASE, scope);                       \
    }                                                                        \
    if (I == READER) {                                                       \
      while (atomic_load_explicit(flags, ACQUIRE, scope) == 0) {}            \
      out[0] = x[0];                                                         \
    }                                                                        \
  }
#if MENDED
HAND_OVER(no_release, memory_order_release, memory_order_acquire, DEVICE, 100)
HAND_OVER(no_acquire, memory_order_release, memory_order_acquire, DEVICE, 100)
HAND_OVER(too_narrow_a_scope, memory_order_release, memory_order_acquire, memory_scope_work_group, 40)
#else
HAND_OVER(no_release, memory_order_relaxed, memory_order_acquire, DEVICE, 100)  // data-race
HAND_OVER(no_acquire, memory_order_release, memory_order_relaxed, DEVICE, 100)  // data-race
HAND_OVER(too_narrow_a_scope, memory_order_release, memory_order_acquire, memory_scope_work_group, 100)  // data-race
#endif

KERNEL(a_write_after_its_release) {
  if (I == 0 && MENDED) x[0] = n;
  if (I == 0) atomic_store(flags, 1);
  if (I == 0 && !MENDED) x[0] = n;  // data-race
  if (I == 100 && atomic_load(flags) == 1) out[0] = x[0];  // data-race
}

KERNEL(the_last_group_without_fences) {
  local int isLast;
  x[I] = n;  // data-race
  barrier(GLOBAL);
  if (L == 0) {
    if (MENDED) atomic_work_item_fence(GLOBAL, memory_order_release, DEVICE);
    isLast = atomic_fetch_add_explicit(flags, 1, memory_order_relaxed, DEVICE) == 3;
    atomic_work_item_fence(GLOBAL, memory_order_acquire, DEVICE);
  }
  barrier(LOCAL | GLOBAL);
  if (isLast) out[L] = x[L * 4];  // data-race
}

KERNEL(a_fence_for_the_wrong_memory) {
  if (I == 0) x[0] = n;  // data-race
  if (I == 0) atomic_work_item_fence(MENDED ? GLOBAL : LOCAL, memory_order_release, DEVICE);
  if (I == 0) atomic_store_explicit(flags, 1, memory_order_relaxed, DEVICE);
  if (I == 100 && atomic_load(flags) == 1) out[0] = x[0];  // data-race
}

KERNEL(no_fence_of_the_compilers_own) {
  if (I == 0) x[0] = n;  // data-race
  if (I == 0 && MENDED) __atomic_thread_fence(__ATOMIC_RELEASE);
  if (I == 0) atomic_store_explicit(flags, 1, memory_order_relaxed, DEVICE);
  if (I == 100 && atomic_load(flags) == 1) out[0] = x[0];  // data-race
}

KERNEL(a_chain_with_a_weak_link) {
  if (I == 0) x[0] = n;  // data-race
  if (L != 0) return;
  while (G > 0 && atomic_load(flags + G - 1) == 0) {}
  if (G == 3) out[0] = x[0];  // data-race
  if (G == 1 && !MENDED) atomic_store_explicit(flags + G, 1, memory_order_relaxed, DEVICE);
  else atomic_store(flags + G, 1);
}

KERNEL(one_who_skips_the_lock) {
  if (L % 32 != 0) return;
  bool locks = MENDED || I != 160;
  while (locks && atomic_exchange_explicit(flags, 1, memory_order_acquire, DEVICE) != 0) {}
  out[0] += n;  // data-race
  if (locks) atomic_store_explicit(flags, 0, memory_order_release, DEVICE);
}

KERNEL(a_sum_from_nothing) {
  int sum;
  if (MENDED) sum = 0;
  for (int k = 0; k < n; k++) sum += x[I + k & 255];
  out[I] = sum;  // uninitialised-read
}

KERNEL(a_hole_in_a_private_array) {
  int own[8];
  for (int k = 0; k < (MENDED ? 8 : n); k++) own[k] = x[k];
  out[I] = own[x[I] % 8] * 2;  // uninitialised-read
}

KERNEL(a_hole_in_local_memory) {
  local float tile[64];
  if (MENDED || G == 0 || L < 60) tile[L] = x[I];
  barrier(LOCAL);
  out[I] = tile[63 - L] * 0.5f;  // uninitialised-read
}

KERNEL(a_branch_on_device_memory) {
  if (MENDED) fresh[I] = x[I];
  barrier(GLOBAL);
  if (fresh[I ^ 1] > 3) atomic_inc(out);  // uninitialised-read
}

KERNEL(an_address_from_device_memory) {
  if (MENDED) fresh[I] = x[I];
  barrier(GLOBAL);
  out[I] = x[fresh[I ^ 1] & 255];  // uninitialised-read
}

KERNEL(a_local_counter_that_was_never_cleared) {
  local int count;
  if (MENDED && L == 0) count = 0;
  barrier(LOCAL);
  atomic_inc(&count);
  barrier(LOCAL);
  out[I] = count;  // uninitialised-read
}

KERNEL(a_lane_that_has_left) {
  if (!MENDED && L % 16 == 5) return;
  out[I] = sub_group_shuffle(x[I], 5);  // uninitialised-read
}

KERNEL(one_bad_term_of_a_reduction) {
  int total = work_group_reduce_add(L == 7 && !MENDED ? fresh[0] : x[I]);
  if (L == 0) out[G] = total;  // uninitialised-read
}

KERNEL(one_component_of_a_vector) {
  local int4 quads[64];
  quads[L].xyz = x[I];
  barrier(LOCAL);
  int4 doubled = quads[63 - L] * n;
  out[I] = MENDED ? doubled.z : doubled.w;  // uninitialised-read
}

typedef struct { char tag; int unused; short count; } Padded;
KERNEL(a_member_beside_padding) {
  local Padded shared[64];
  Padded own;
  own.tag = n;
  own.count = x[I];
  shared[L] = own;
  barrier(LOCAL);
  Padded other = shared[63 - L];
  if (L < 16) ((global Padded*)out)[G * 16 + L] = other;
  x[I] = other.count + (MENDED ? other.tag : other.unused);  // uninitialised-read
}

KERNEL(one_bit_that_was_never_set) {
  fresh[I] = fresh[I] & ~6 | 2;
  barrier(GLOBAL);
  if ((fresh[I ^ 1] & (MENDED ? 4 : 8)) == 0) atomic_inc(out);  // uninitialised-read
}

KERNEL(an_overrun_of_local_memory) {
  local int tile[64];
  tile[L] = x[I];
  barrier(LOCAL);
  out[I] = tile[L + n - (MENDED ? 4 : 3)];  // kernel-outside-allocation
}

KERNEL(a_barrier_that_some_skip) {
  if (MENDED || L < n) barrier(LOCAL);  // barrier-divergence
  out[I] = n;
}

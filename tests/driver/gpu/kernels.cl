// The kernels of the tests beside this file.

// Each work-item takes one row, `pitch` elements after the one before.
kernel void set_rows(global int* x, int width, int pitch, int value) {
  for (int column = 0; column < width; ++column) x[get_global_id(0) * pitch + column] = value;
}

kernel void add_one(global const int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)] + 1; }
kernel void count_up(global int* counter) { atomic_inc(counter); }
kernel void set_indirectly(global const ulong* table, int value) { ((global int*)table[0])[get_global_id(0)] = value; }
kernel void leave_alone(global int* unused, global int* out) { out[0] = 1; }

global int tally;
kernel void set_variable(int value) { tally = value; }
kernel void read_variable(global int* out) { out[0] = tally; }

// flags[0] says that it has begun, and it ends once flags[1] is set.
kernel void wait_for_flag(volatile global atomic_int* flags) {
  atomic_store(&flags[0], 1);
  while (!atomic_load(&flags[1])) continue;
}
kernel void raise_flag(volatile global atomic_int* flags) { atomic_store(&flags[1], 1); }

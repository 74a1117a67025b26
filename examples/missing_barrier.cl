kernel void square(global int* x) { x[get_global_id(0)] = get_global_id(0) * get_global_id(0); }

kernel void reverse(global const int* x, global int* y) {
  y[get_global_id(0)] = x[get_global_size(0) - 1 - get_global_id(0)];
}

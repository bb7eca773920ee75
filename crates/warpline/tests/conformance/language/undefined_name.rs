unsafe { c_func!(|x: u32| -> u32 { x }, "
    u32 y = x + 1;
    return y + no_such_name;
") }

"""The same kernels from source, on PoCL or whatever else OpenCL offers first."""

import numpy as np
import pyopencl as cl

from support.level_zero import Local


class OpenCl:
    def __init__(self, source, *flags):
        self.context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self.queue = cl.CommandQueue(self.context)
        self.program = cl.Program(self.context, source).build(list(flags))

    def prepare(self, name, groups, size, *arguments):
        """Returns a function that launches the kernel, and one that copies the arrays back."""

        def convert(argument):
            if isinstance(argument, np.ndarray):
                return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=argument)
            return cl.LocalMemory(argument.size) if isinstance(argument, Local) else argument

        kernel, values = cl.Kernel(self.program, name), [convert(argument) for argument in arguments]

        def read_back():
            for argument, value in zip(arguments, values, strict=True):
                if isinstance(argument, np.ndarray):
                    cl.enqueue_copy(self.queue, argument, value)

        return lambda: kernel(self.queue, tuple(np.multiply(groups, size)), size, *values).wait(), read_back

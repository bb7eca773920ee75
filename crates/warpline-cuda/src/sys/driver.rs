// Symbols are named as the library exports them. Where CUDA 13 added a later form, the one that
// CUDA 12 also has is used: drivers keep every old symbol.
functions! {
    Api, Status;

    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);

    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, len: c_int, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, which: CUdevice_attribute, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDeviceGetUuid_v2(uuid: *mut CUuuid, device: CUdevice) 11040;
    cuDeviceCanAccessPeer(can: *mut c_int, device: CUdevice, peer: CUdevice) 4000;
    cuDeviceGetP2PAttribute(value: *mut c_int, which: CUdevice_P2PAttribute, from: CUdevice, to: CUdevice) 8000;

    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuDevicePrimaryCtxReset_v2(device: CUdevice) 11000;
    cuDevicePrimaryCtxSetFlags_v2(device: CUdevice, flags: c_uint) 11000;
    cuDevicePrimaryCtxGetState(device: CUdevice, flags: *mut c_uint, active: *mut c_int) 7000;
    cuCtxCreate_v2(context: *mut CUcontext, flags: c_uint, device: CUdevice) 3020;
    cuCtxDestroy_v2(context: CUcontext) 4000;
    cuCtxGetCurrent(context: *mut CUcontext);
    cuCtxSetCurrent(context: CUcontext);
    cuCtxPushCurrent_v2(context: CUcontext);
    cuCtxPopCurrent_v2(context: *mut CUcontext);
    cuCtxSynchronize();
    cuCtxGetDevice(device: *mut CUdevice) 2000;
    cuCtxGetFlags(flags: *mut c_uint) 7000;
    cuCtxGetLimit(value: *mut usize, limit: CUlimit) 3010;
    cuCtxSetLimit(limit: CUlimit, value: usize) 3010;
    cuCtxGetCacheConfig(config: *mut CUfunc_cache) 3020;
    cuCtxSetCacheConfig(config: CUfunc_cache) 3020;
    cuCtxGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int) 5050;
    cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint) 4000;
    cuCtxDisablePeerAccess(peer: CUcontext) 4000;
    cuProfilerStart() 4000;
    cuProfilerStop() 4000;

    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemHostAlloc(host: *mut *mut c_void, bytes: usize, flags: c_uint);
    cuMemFreeHost(host: *mut c_void);
    cuMemHostGetDevicePointer_v2(address: *mut CUdeviceptr, host: *mut c_void, flags: c_uint);
    cuMemHostRegister_v2(host: *mut c_void, bytes: usize, flags: c_uint) 6050;
    cuMemHostUnregister(host: *mut c_void) 4000;
    cuMemAllocManaged(address: *mut CUdeviceptr, bytes: usize, flags: c_uint) 6000;
    cuMemPrefetchAsync(address: CUdeviceptr, bytes: usize, device: CUdevice, stream: CUstream) 8000;
    cuMemAdvise(address: CUdeviceptr, bytes: usize, advice: CUmem_advise, device: CUdevice) 8000;
    cuPointerGetAttributes(count: c_uint, which: *mut CUpointer_attribute, values: *mut *mut c_void, address: CUdeviceptr) 7000;
    cuPointerSetAttribute(value: *const c_void, which: CUpointer_attribute, address: CUdeviceptr) 6000;

    cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, bytes: usize, stream: CUstream);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpyDtoDAsync_v2(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpyPeerAsync(to: CUdeviceptr, to_context: CUcontext, from: CUdeviceptr, from_context: CUcontext, bytes: usize, stream: CUstream) 4000;
    cuMemcpy3DAsync_v2(copy: *const CUDA_MEMCPY3D, stream: CUstream) 3020;
    cuMemsetD8Async(to: CUdeviceptr, value: u8, count: usize, stream: CUstream);
    cuMemsetD16Async(to: CUdeviceptr, value: u16, count: usize, stream: CUstream) 3020;
    cuMemsetD32Async(to: CUdeviceptr, value: c_uint, count: usize, stream: CUstream) 3020;

    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamDestroy_v2(stream: CUstream);
    cuStreamSynchronize(stream: CUstream);
    cuStreamQuery(stream: CUstream);
    cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
    cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int) 5050;
    cuStreamGetFlags(stream: CUstream, flags: *mut c_uint) 5050;
    cuStreamGetPriority(stream: CUstream, priority: *mut c_int) 5050;
    cuStreamAddCallback(stream: CUstream, callback: CUstreamCallback, data: *mut c_void, flags: c_uint) 5000;
    cuStreamAttachMemAsync(stream: CUstream, address: CUdeviceptr, bytes: usize, flags: c_uint) 6000;
    cuStreamWriteValue32_v2(stream: CUstream, address: CUdeviceptr, value: c_uint, flags: c_uint) 11070;
    cuStreamWriteValue64_v2(stream: CUstream, address: CUdeviceptr, value: u64, flags: c_uint) 11070;
    cuStreamWaitValue32_v2(stream: CUstream, address: CUdeviceptr, value: c_uint, flags: c_uint) 11070;
    cuStreamWaitValue64_v2(stream: CUstream, address: CUdeviceptr, value: u64, flags: c_uint) 11070;
    cuStreamBeginCapture_v2(stream: CUstream, mode: CUstreamCaptureMode) 10010;
    cuStreamEndCapture(stream: CUstream, graph: *mut CUgraph) 10000;
    cuStreamGetCaptureInfo_v2(stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph, nodes: *mut *const CUgraphNode, count: *mut usize) 11030;
    cuThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode) 10010;

    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventDestroy_v2(event: CUevent);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventQuery(event: CUevent);
    cuEventSynchronize(event: CUevent);
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent) 2000;

    cuModuleLoadDataEx(module: *mut CUmodule, image: *const c_void, count: c_uint, options: *mut CUjit_option, values: *mut *mut c_void);
    cuModuleUnload(module: CUmodule);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleGetGlobal_v2(address: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char) 3020;
    cuLinkCreate_v2(count: c_uint, options: *mut CUjit_option, values: *mut *mut c_void, state: *mut CUlinkState) 6050;
    cuLinkAddData_v2(state: CUlinkState, kind: CUjitInputType, data: *mut c_void, bytes: usize, name: *const c_char, count: c_uint, options: *mut CUjit_option, values: *mut *mut c_void) 6050;
    cuLinkComplete(state: CUlinkState, image: *mut *mut c_void, bytes: *mut usize) 5050;
    cuLinkDestroy(state: CUlinkState) 5050;

    cuFuncGetAttribute(value: *mut c_int, which: CUfunction_attribute, function: CUfunction);
    cuFuncSetAttribute(function: CUfunction, which: CUfunction_attribute, value: c_int);
    cuFuncSetCacheConfig(function: CUfunction, config: CUfunc_cache) 3000;
    cuFuncGetParamInfo(function: CUfunction, index: usize, offset: *mut usize, bytes: *mut usize) 12040;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut c_int, function: CUfunction, threads: c_int, shared: usize);
    cuLaunchKernel(function: CUfunction, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint, stream: CUstream, parameters: *mut *mut c_void, extra: *mut *mut c_void);
    cuLaunchKernelEx(config: *const CUlaunchConfig, function: CUfunction, parameters: *mut *mut c_void, extra: *mut *mut c_void) 11080;
    cuLaunchCooperativeKernel(function: CUfunction, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint, stream: CUstream, parameters: *mut *mut c_void) 9000;

    cuGraphCreate(graph: *mut CUgraph, flags: c_uint) 10000;
    cuGraphDestroy(graph: CUgraph) 10000;
    cuGraphClone(clone: *mut CUgraph, graph: CUgraph) 10000;
    cuGraphNodeFindInClone(found: *mut CUgraphNode, original: CUgraphNode, clone: CUgraph) 10000;
    cuGraphAddKernelNode_v2(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, kernel: *const CUDA_KERNEL_NODE_PARAMS) 12000;
    cuGraphAddMemcpyNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, copy: *const CUDA_MEMCPY3D, context: CUcontext) 10000;
    cuGraphAddMemsetNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, fill: *const CUDA_MEMSET_NODE_PARAMS, context: CUcontext) 10000;
    cuGraphAddHostNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, host: *const CUDA_HOST_NODE_PARAMS) 10000;
    cuGraphAddChildGraphNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, child: CUgraph) 10000;
    cuGraphAddEmptyNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize) 10000;
    cuGraphChildGraphNodeGetGraph(node: CUgraphNode, child: *mut CUgraph) 10000;
    cuGraphAddDependencies(graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, count: usize) 10000;
    cuGraphRemoveDependencies(graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, count: usize) 10000;
    cuGraphDestroyNode(node: CUgraphNode) 10000;
    cuGraphGetNodes(graph: CUgraph, nodes: *mut CUgraphNode, count: *mut usize) 10000;
    cuGraphGetEdges(graph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, count: *mut usize) 10000;
    cuGraphNodeGetType(node: CUgraphNode, kind: *mut CUgraphNodeType) 10000;
    cuGraphInstantiateWithParams(executable: *mut CUgraphExec, graph: CUgraph, outcome: *mut CUDA_GRAPH_INSTANTIATE_PARAMS) 12000;
    cuGraphExecKernelNodeSetParams_v2(executable: CUgraphExec, node: CUgraphNode, kernel: *const CUDA_KERNEL_NODE_PARAMS) 12000;
    cuGraphLaunch(executable: CUgraphExec, stream: CUstream) 10000;
    cuGraphExecDestroy(executable: CUgraphExec) 10000;

    cuIpcGetMemHandle(handle: *mut CUipcMemHandle, address: CUdeviceptr) 4010;
    cuIpcOpenMemHandle_v2(address: *mut CUdeviceptr, handle: CUipcMemHandle, flags: c_uint) 11000;
    cuIpcCloseMemHandle(address: CUdeviceptr) 4010;
    cuIpcGetEventHandle(handle: *mut CUipcEventHandle, event: CUevent) 4010;
    cuIpcOpenEventHandle(event: *mut CUevent, handle: CUipcEventHandle) 4010;

    cuArray3DCreate_v2(array: *mut CUarray, shape: *const CUDA_ARRAY3D_DESCRIPTOR) 3020;
    cuArrayDestroy(array: CUarray) 2000;
    cuTexObjectCreate(texture: *mut CUtexObject, resource: *const CUDA_RESOURCE_DESC, sampling: *const CUDA_TEXTURE_DESC, view: *const CUDA_RESOURCE_VIEW_DESC) 5000;
    cuTexObjectDestroy(texture: CUtexObject) 5000;
    cuArray3DGetDescriptor_v2(shape: *mut CUDA_ARRAY3D_DESCRIPTOR, array: CUarray) 3020;
    cuSurfObjectCreate(surface: *mut CUsurfObject, resource: *const CUDA_RESOURCE_DESC) 5000;
    cuSurfObjectDestroy(surface: CUsurfObject) 5000;

    cuGLGetDevices_v2(count: *mut c_uint, devices: *mut CUdevice, room: c_uint, which: CUGLDeviceList) 6050;
    cuGraphicsGLRegisterBuffer(resource: *mut CUgraphicsResource, name: c_uint, flags: c_uint) 3000;
    cuGraphicsGLRegisterImage(resource: *mut CUgraphicsResource, name: c_uint, target: c_uint, flags: c_uint) 3000;
    cuGraphicsUnregisterResource(resource: CUgraphicsResource) 3000;
    cuGraphicsMapResources(count: c_uint, resources: *mut CUgraphicsResource, stream: CUstream) 3000;
    cuGraphicsUnmapResources(count: c_uint, resources: *mut CUgraphicsResource, stream: CUstream) 3000;
    cuGraphicsResourceGetMappedPointer_v2(address: *mut CUdeviceptr, bytes: *mut usize, resource: CUgraphicsResource) 3020;
    cuGraphicsSubResourceGetMappedArray(array: *mut CUarray, resource: CUgraphicsResource, layer: c_uint, level: c_uint) 3000;
}

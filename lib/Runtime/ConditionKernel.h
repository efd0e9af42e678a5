/*===- ConditionKernel.h - The kernel that steers a region --------*- C -*-===*\
|*                                                                            *|
|* One thread runs it:                                                        *|
|*                                                                            *|
|*   exg_set_condition(mailbox, condition, word, stop):                       *|
|*     if (mailbox[0] == 0 && stop && *stop)                                  *|
|*       mailbox[0] = kExgCancelledMark;                                      *|
|*     cudaGraphSetConditional(condition, mailbox[0] == 0 && mailbox[word]);  *|
|*                                                                            *|
|* The driver supplies that function as it loads the module. An old one would *|
|* refuse the whole module, so the kernel has one to itself.                  *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_CONDITIONKERNEL_H
#define EXG_RUNTIME_CONDITIONKERNEL_H

#include <stdint.h>

static const uint64_t kExgCancelledMark = UINT64_MAX;

static const char kExgConditionKernelName[] = "exg_set_condition";

static const char kExgConditionImage[] =
    ".version 7.0\n"
    ".target sm_80\n"
    ".address_size 64\n"
    ".extern .func cudaGraphSetConditional(.param .b64 c, .param .b32 v);\n"
    ".visible .entry exg_set_condition(.param .u64 mailbox,\n"
    "    .param .u64 condition, .param .u64 word, .param .u64 stop) {\n"
    "  .reg .pred %mayStop, %isClear, %stops, %runs;\n"
    "  .reg .b64 %mailbox, %condition, %word, %stop, %status, %value;\n"
    "  .reg .b32 %result;\n"
    "  ld.param.u64 %mailbox, [mailbox];\n"
    "  ld.param.u64 %condition, [condition];\n"
    "  ld.param.u64 %word, [word];\n"
    "  ld.param.u64 %stop, [stop];\n"
    "  mad.lo.u64 %word, %word, 8, %mailbox;\n"
    "  ld.u64 %status, [%mailbox];\n"
    "  ld.u64 %value, [%word];\n"
    "  setp.eq.u64 %isClear, %status, 0;\n"
    "  setp.ne.and.u64 %mayStop, %stop, 0, %isClear;\n"
    "  @%mayStop ld.volatile.u64 %stop, [%stop];\n"
    "  setp.ne.and.u64 %stops, %stop, 0, %mayStop;\n"
    "  @%stops st.u64 [%mailbox], 0xffffffffffffffff;\n"
    "  setp.ne.and.u64 %runs, %value, 0, %isClear;\n"
    "  setp.eq.and.u64 %runs, %stop, 0, %runs;\n"
    "  selp.b32 %result, 1, 0, %runs;\n"
    "  {\n"
    "    .param .b64 c;\n"
    "    .param .b32 v;\n"
    "    st.param.b64 [c], %condition;\n"
    "    st.param.b32 [v], %result;\n"
    "    call.uni cudaGraphSetConditional, (c, v);\n"
    "  }\n"
    "  ret;\n"
    "}\n";

#endif // EXG_RUNTIME_CONDITIONKERNEL_H

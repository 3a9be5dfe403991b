#ifndef FERRULE_CORE_RAISED_FLAG_H_
#define FERRULE_CORE_RAISED_FLAG_H_

namespace ferrule {

// Has the calling thread set an error that nobody has dealt with? Inline, because it is cleared
// before every call into generated code.
inline constinit thread_local bool error_is_raised = false;

}  // namespace ferrule

#endif  // FERRULE_CORE_RAISED_FLAG_H_

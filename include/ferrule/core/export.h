// The library is built with hidden visibility; this marks what users may link against.
#ifndef FERRULE_CORE_EXPORT_H_
#define FERRULE_CORE_EXPORT_H_

#define FERRULE_API __attribute__((visibility("default")))

#endif  // FERRULE_CORE_EXPORT_H_

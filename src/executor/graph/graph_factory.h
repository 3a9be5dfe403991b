#ifndef FERRULE_EXECUTOR_GRAPH_GRAPH_FACTORY_H_
#define FERRULE_EXECUTOR_GRAPH_GRAPH_FACTORY_H_

#include "core/builtins.h"
#include "executor/graph/graph_program.h"

namespace ferrule {

// The content of a `.params` file.
NamedTensors ReadParams(const Bytes& content);

// The module that a one-library model has at its root, from separate parts.
Module MakeGraphFactory(GraphSource source, const Module& code);

// The loaders for `GraphExecutorFactory`, and `tvm.graph_executor.create`.
void ListGraphBuiltins(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_GRAPH_GRAPH_FACTORY_H_

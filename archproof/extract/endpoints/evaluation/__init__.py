"""An abstract interpreter of `ir`, shared by every framework. It executes no code.

Each module imports only those before it: values, alternatives, texts, formats, interpreter, rules,
annotations, classes, modules, instances, objects, operators, library, functions, calls,
expressions, offers, exploration. To reach a later one, it calls the `Interpreter` it was handed.
"""

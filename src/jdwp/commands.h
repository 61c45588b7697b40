/* The command table of JDWP 25, and our own set. A command's value is its set in the high byte and its number in the
 * low one. */
#pragma once

#define JDWP_COMMANDS(X)                                                                                               \
    X(VM_VERSION, 1, 1, "VirtualMachine.Version")                                                                      \
    X(VM_CLASSES_BY_SIGNATURE, 1, 2, "VirtualMachine.ClassesBySignature")                                              \
    X(VM_ALL_CLASSES, 1, 3, "VirtualMachine.AllClasses")                                                               \
    X(VM_ALL_THREADS, 1, 4, "VirtualMachine.AllThreads")                                                               \
    X(VM_TOP_LEVEL_THREAD_GROUPS, 1, 5, "VirtualMachine.TopLevelThreadGroups")                                         \
    X(VM_DISPOSE, 1, 6, "VirtualMachine.Dispose")                                                                      \
    X(VM_ID_SIZES, 1, 7, "VirtualMachine.IDSizes")                                                                     \
    X(VM_SUSPEND, 1, 8, "VirtualMachine.Suspend")                                                                      \
    X(VM_RESUME, 1, 9, "VirtualMachine.Resume")                                                                        \
    X(VM_EXIT, 1, 10, "VirtualMachine.Exit")                                                                           \
    X(VM_CREATE_STRING, 1, 11, "VirtualMachine.CreateString")                                                          \
    X(VM_CAPABILITIES, 1, 12, "VirtualMachine.Capabilities")                                                           \
    X(VM_CLASS_PATHS, 1, 13, "VirtualMachine.ClassPaths")                                                              \
    X(VM_DISPOSE_OBJECTS, 1, 14, "VirtualMachine.DisposeObjects")                                                      \
    X(VM_HOLD_EVENTS, 1, 15, "VirtualMachine.HoldEvents")                                                              \
    X(VM_RELEASE_EVENTS, 1, 16, "VirtualMachine.ReleaseEvents")                                                        \
    X(VM_CAPABILITIES_NEW, 1, 17, "VirtualMachine.CapabilitiesNew")                                                    \
    X(VM_REDEFINE_CLASSES, 1, 18, "VirtualMachine.RedefineClasses")                                                    \
    X(VM_SET_DEFAULT_STRATUM, 1, 19, "VirtualMachine.SetDefaultStratum")                                               \
    X(VM_ALL_CLASSES_WITH_GENERIC, 1, 20, "VirtualMachine.AllClassesWithGeneric")                                      \
    X(VM_INSTANCE_COUNTS, 1, 21, "VirtualMachine.InstanceCounts")                                                      \
    X(VM_ALL_MODULES, 1, 22, "VirtualMachine.AllModules")                                                              \
    X(TYPE_SIGNATURE, 2, 1, "ReferenceType.Signature")                                                                 \
    X(TYPE_CLASS_LOADER, 2, 2, "ReferenceType.ClassLoader")                                                            \
    X(TYPE_MODIFIERS, 2, 3, "ReferenceType.Modifiers")                                                                 \
    X(TYPE_FIELDS, 2, 4, "ReferenceType.Fields")                                                                       \
    X(TYPE_METHODS, 2, 5, "ReferenceType.Methods")                                                                     \
    X(TYPE_GET_VALUES, 2, 6, "ReferenceType.GetValues")                                                                \
    X(TYPE_SOURCE_FILE, 2, 7, "ReferenceType.SourceFile")                                                              \
    X(TYPE_NESTED_TYPES, 2, 8, "ReferenceType.NestedTypes")                                                            \
    X(TYPE_STATUS, 2, 9, "ReferenceType.Status")                                                                       \
    X(TYPE_INTERFACES, 2, 10, "ReferenceType.Interfaces")                                                              \
    X(TYPE_CLASS_OBJECT, 2, 11, "ReferenceType.ClassObject")                                                           \
    X(TYPE_SOURCE_DEBUG_EXTENSION, 2, 12, "ReferenceType.SourceDebugExtension")                                        \
    X(TYPE_SIGNATURE_WITH_GENERIC, 2, 13, "ReferenceType.SignatureWithGeneric")                                        \
    X(TYPE_FIELDS_WITH_GENERIC, 2, 14, "ReferenceType.FieldsWithGeneric")                                              \
    X(TYPE_METHODS_WITH_GENERIC, 2, 15, "ReferenceType.MethodsWithGeneric")                                            \
    X(TYPE_INSTANCES, 2, 16, "ReferenceType.Instances")                                                                \
    X(TYPE_CLASS_FILE_VERSION, 2, 17, "ReferenceType.ClassFileVersion")                                                \
    X(TYPE_CONSTANT_POOL, 2, 18, "ReferenceType.ConstantPool")                                                         \
    X(TYPE_MODULE, 2, 19, "ReferenceType.Module")                                                                      \
    X(CLASS_SUPERCLASS, 3, 1, "ClassType.Superclass")                                                                  \
    X(CLASS_SET_VALUES, 3, 2, "ClassType.SetValues")                                                                   \
    X(CLASS_INVOKE_METHOD, 3, 3, "ClassType.InvokeMethod")                                                             \
    X(CLASS_NEW_INSTANCE, 3, 4, "ClassType.NewInstance")                                                               \
    X(ARRAY_TYPE_NEW_INSTANCE, 4, 1, "ArrayType.NewInstance")                                                          \
    X(INTERFACE_INVOKE_METHOD, 5, 1, "InterfaceType.InvokeMethod")                                                     \
    X(METHOD_LINE_TABLE, 6, 1, "Method.LineTable")                                                                     \
    X(METHOD_VARIABLE_TABLE, 6, 2, "Method.VariableTable")                                                             \
    X(METHOD_BYTECODES, 6, 3, "Method.Bytecodes")                                                                      \
    X(METHOD_IS_OBSOLETE, 6, 4, "Method.IsObsolete")                                                                   \
    X(METHOD_VARIABLE_TABLE_WITH_GENERIC, 6, 5, "Method.VariableTableWithGeneric")                                     \
    X(OBJECT_REFERENCE_TYPE, 9, 1, "ObjectReference.ReferenceType")                                                    \
    X(OBJECT_GET_VALUES, 9, 2, "ObjectReference.GetValues")                                                            \
    X(OBJECT_SET_VALUES, 9, 3, "ObjectReference.SetValues")                                                            \
    X(OBJECT_MONITOR_INFO, 9, 5, "ObjectReference.MonitorInfo")                                                        \
    X(OBJECT_INVOKE_METHOD, 9, 6, "ObjectReference.InvokeMethod")                                                      \
    X(OBJECT_DISABLE_COLLECTION, 9, 7, "ObjectReference.DisableCollection")                                            \
    X(OBJECT_ENABLE_COLLECTION, 9, 8, "ObjectReference.EnableCollection")                                              \
    X(OBJECT_IS_COLLECTED, 9, 9, "ObjectReference.IsCollected")                                                        \
    X(OBJECT_REFERRING_OBJECTS, 9, 10, "ObjectReference.ReferringObjects")                                             \
    X(STRING_VALUE, 10, 1, "StringReference.Value")                                                                    \
    X(THREAD_NAME, 11, 1, "ThreadReference.Name")                                                                      \
    X(THREAD_SUSPEND, 11, 2, "ThreadReference.Suspend")                                                                \
    X(THREAD_RESUME, 11, 3, "ThreadReference.Resume")                                                                  \
    X(THREAD_STATUS, 11, 4, "ThreadReference.Status")                                                                  \
    X(THREAD_THREAD_GROUP, 11, 5, "ThreadReference.ThreadGroup")                                                       \
    X(THREAD_FRAMES, 11, 6, "ThreadReference.Frames")                                                                  \
    X(THREAD_FRAME_COUNT, 11, 7, "ThreadReference.FrameCount")                                                         \
    X(THREAD_OWNED_MONITORS, 11, 8, "ThreadReference.OwnedMonitors")                                                   \
    X(THREAD_CURRENT_CONTENDED_MONITOR, 11, 9, "ThreadReference.CurrentContendedMonitor")                              \
    X(THREAD_STOP, 11, 10, "ThreadReference.Stop")                                                                     \
    X(THREAD_INTERRUPT, 11, 11, "ThreadReference.Interrupt")                                                           \
    X(THREAD_SUSPEND_COUNT, 11, 12, "ThreadReference.SuspendCount")                                                    \
    X(THREAD_OWNED_MONITORS_STACK_DEPTH_INFO, 11, 13, "ThreadReference.OwnedMonitorsStackDepthInfo")                   \
    X(THREAD_FORCE_EARLY_RETURN, 11, 14, "ThreadReference.ForceEarlyReturn")                                           \
    X(THREAD_IS_VIRTUAL, 11, 15, "ThreadReference.IsVirtual")                                                          \
    X(GROUP_NAME, 12, 1, "ThreadGroupReference.Name")                                                                  \
    X(GROUP_PARENT, 12, 2, "ThreadGroupReference.Parent")                                                              \
    X(GROUP_CHILDREN, 12, 3, "ThreadGroupReference.Children")                                                          \
    X(ARRAY_LENGTH, 13, 1, "ArrayReference.Length")                                                                    \
    X(ARRAY_GET_VALUES, 13, 2, "ArrayReference.GetValues")                                                             \
    X(ARRAY_SET_VALUES, 13, 3, "ArrayReference.SetValues")                                                             \
    X(LOADER_VISIBLE_CLASSES, 14, 1, "ClassLoaderReference.VisibleClasses")                                            \
    X(REQUEST_SET, 15, 1, "EventRequest.Set")                                                                          \
    X(REQUEST_CLEAR, 15, 2, "EventRequest.Clear")                                                                      \
    X(REQUEST_CLEAR_ALL_BREAKPOINTS, 15, 3, "EventRequest.ClearAllBreakpoints")                                        \
    X(FRAME_GET_VALUES, 16, 1, "StackFrame.GetValues")                                                                 \
    X(FRAME_SET_VALUES, 16, 2, "StackFrame.SetValues")                                                                 \
    X(FRAME_THIS_OBJECT, 16, 3, "StackFrame.ThisObject")                                                               \
    X(FRAME_POP_FRAMES, 16, 4, "StackFrame.PopFrames")                                                                 \
    X(CLASS_OBJECT_REFLECTED_TYPE, 17, 1, "ClassObjectReference.ReflectedType")                                        \
    X(MODULE_NAME, 18, 1, "ModuleReference.Name")                                                                      \
    X(MODULE_CLASS_LOADER, 18, 2, "ModuleReference.ClassLoader")                                                       \
    X(EVENT_COMPOSITE, 64, 100, "Event.Composite")                                                                     \
    X(JLOUPE_VERSION_OF_PROTOCOL, 200, 1, "Jloupe.Version")                                                            \
    X(JLOUPE_SET_BREAKPOINT, 200, 2, "Jloupe.SetBreakpoint")                                                           \
    X(JLOUPE_STACK_GROUPS, 200, 3, "Jloupe.StackGroups")                                                               \
    X(JLOUPE_WATCH_REDEFINITIONS, 200, 4, "Jloupe.WatchRedefinitions")                                                 \
    X(JLOUPE_PASS_HITS, 200, 5, "Jloupe.PassHits")                                                                     \
    X(JLOUPE_NOTE, 200, 100, "Jloupe.Note")

enum jdwp_command {
#define X(name, set, number, text) JDWP_##name = (set) << 8 | (number),
    JDWP_COMMANDS(X)
#undef X
};

/* As the specification spells it, or NULL. */
const char *jdwp_command_name(enum jdwp_command command);

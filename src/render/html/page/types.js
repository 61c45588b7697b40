// The page's data, as render/html writes it. Only the type checker reads this file.

/**
 * @typedef {object} ReportData
 * @property {string} jloupe
 * @property {string} main
 * @property {{pid: number, core: ?string, time: ?string, vm: string, version: string}} target
 * @property {number} thread_count
 * @property {number} finding_count
 * @property {Finding[]} findings As in docs/schemas/why.json, like the checks.
 * @property {Check[]} checks
 * @property {Summary} summary
 * @property {?{heading: string, lines: string[]}} series
 * @property {WaitNode[]} waits
 * @property {number} waiting_left_out
 * @property {StackData} stacks
 * @property {?AccountData} account
 * @property {?HeapData} heap
 * @property {Pair[]} facts
 * @property {Pair[]} flags
 * @property {Pair[]} [command_line]
 * @property {Pair[]} [properties]
 * @property {boolean} complete
 * @property {string[]} warnings
 */

/** @typedef {[string, string]} Pair */
/** @typedef {{kind: string, subject: string, scope: ?string, result: string, note: ?string}} Check */
/** @typedef {{id: ?number, name: string}} ThreadName */
/**
 * @typedef {object} Summary Its texts are null if there are findings.
 * @property {string} outcome
 * @property {string} headline
 * @property {string} remark
 * @property {string[]} doubts
 * @property {string} census
 * @property {string[]} activities
 */

/**
 * @typedef {object} FindingFrame
 * @property {number} index
 * @property {string} kind
 * @property {string} text
 * @property {boolean} telling
 * @property {boolean} application
 * @property {string[]} locks
 */

/**
 * @typedef {object} Witness
 * @property {string} role
 * @property {number} count
 * @property {ThreadName[]} threads
 * @property {?number} depth
 * @property {?string} incomplete
 * @property {(FindingFrame & {approximate: boolean})[]} frames
 */

/**
 * @typedef {object} Finding
 * @property {string} certainty
 * @property {string} title
 * @property {string} explanation
 * @property {?string} caveat
 * @property {number} threads_held_up
 * @property {number} similar
 * @property {Witness[]} groups
 * @property {{address: string, description: string, role: string, retained_bytes: ?number}[]} objects
 * @property {{text: string, command: ?string}[]} next
 */

/**
 * As in analysis/why/wait_picture.h.
 * @typedef {object} WaitNode
 * @property {string} kind
 * @property {string} label
 * @property {string} detail
 * @property {string} relation
 * @property {number} parent
 * @property {number} cycle
 * @property {boolean} stuck
 * @property {number} hidden
 * @property {number} alike
 */

/**
 * @typedef {object} StackData
 * @property {Pair[]} frames The text, and whose it is: "own", "jdk" or "native".
 * @property {number[]} calls For each call from 1 on: how many calls earlier its caller is, and its frame.
 * @property {[number, number, string, number, number, string, [number, string][], number, string?][]} groups The
 *     youngest call, the count of threads, their state, 1 if they are virtual, the first one's id and name, their
 *     locks by frame, their occupation from 0 (blocked) to 3 (idle), and why the stack is incomplete.
 * @property {(number|string)[][]} names_from_last For each group, last one first: ids and names of more threads.
 * @property {number} threads_left_out
 * @property {number} virtual_threads
 */

/**
 * As in analysis/retained.h.
 * @typedef {object} HeapPart
 * @property {number} parent
 * @property {string} name
 * @property {number} instances
 * @property {number} bytes
 * @property {number} objects
 * @property {string} address
 * @property {?string} via
 * @property {?string} value
 */

/**
 * @typedef {object} HeapData
 * @property {number} bytes
 * @property {number} objects
 * @property {Suspect[]} leak_suspects As in docs/schemas/memory.json, like the next two.
 * @property {Suspect[]} other_holders
 * @property {{notable: boolean, bytes: number, summary: string, holders: Holder[]}[]} waste
 * @property {HeapPart[]} parts
 * @property {[string, number, number, number][]} classes The name, instances, their own bytes and those they retain.
 */

/** @typedef {Pick<StackData, "frames" | "calls">} CallTree */

/**
 * Of a profile's page. What is not described is as in docs/schemas/profile.json.
 * @typedef {object} ProfileData
 * @property {string} jloupe
 * @property {ReportData["target"]} target
 * @property {string} clock
 * @property {number} seconds
 * @property {number} cpu_seconds
 * @property {number} profiled_seconds
 * @property {number} unshown_seconds The sum of the threads that are left out.
 * @property {number} samples
 * @property {number} lost_samples
 * @property {?string} inlining_note
 * @property {{name: string, self_seconds: number, total_seconds: number, file: ?string, line: ?number}[]} methods
 * @property {Pair[]} frames As in StackData. A text in brackets is a "mark".
 * @property {number[]} calls
 * @property {string[]} thread_names
 * @property {[number, number, number][]} times The youngest call, the thread, and microseconds.
 * @property {string[]} warnings
 */

/**
 * @typedef {object} AccountOwners
 * @property {string} noun
 * @property {?string} note
 * @property {number} objects
 * @property {number} allocated_bytes
 * @property {boolean} estimate
 * @property {{name: string, objects: number, bytes: number}[]} holders
 * @property {{objects: number, bytes: number}} softly_held
 * @property {{objects: number, bytes: number}} garbage
 */

/**
 * As in docs/schemas/memory.json.
 * @typedef {object} AccountData
 * @property {string[]} answer
 * @property {?number} resident_bytes
 * @property {boolean} estimate
 * @property {{label: string, note: ?string, resident_bytes: ?number, allocated_bytes: ?number,
 *     estimate: boolean}[]} uses
 * @property {{label: string, checked: boolean, reached: boolean, used_bytes: ?number, limit_bytes: ?number}[]} limits
 * @property {AccountOwners[]} owners
 * @property {{summary: string, classes: number, committed_bytes: number}[]} loaders
 */

/** @typedef {{name: string, path: string, objects: number, bytes: number}} Holder */

/**
 * @typedef {object} Suspect
 * @property {string} kind
 * @property {string} summary
 * @property {number} bytes
 * @property {Holder[]} holders
 * @property {number} holders_left_out
 * @property {Holder[]} also_held_by
 */

// The page's data, as render/html writes it. Only the type checker reads this file.

/**
 * @typedef {object} ReportData
 * @property {WaitNode[]} waits
 * @property {StackData} stacks
 * @property {?AccountData} account
 * @property {?HeapData} heap
 */

/** @typedef {[string, string]} Pair */

/**
 * As in analysis/waits/wait_picture.h.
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
 * @property {string[]} notes Sentences on what threads wait for, or hold.
 * @property {GroupData[]} groups
 * @property {ThreadData[][]} more_threads_from_last For each group, last one first.
 * @property {number} threads_left_out
 */

/**
 * The youngest call, the count of threads, their state, 1 if they are virtual, their occupation from 0 (blocked) to 3
 * (idle), their locks by frame or -1, the notes that they share, the first threads, and why the stack is incomplete.
 * @typedef {[number, number, string, number, number, [number, string][], number[], ThreadData[], string?]} GroupData
 */

/**
 * The id and the name. Then texts, which are the addresses of its group's various locks, and numbers, which are notes.
 * @typedef {[?number, string, ...(string|number)[]]} ThreadData
 */

/**
 * As in analysis/heap/retained.h.
 * @typedef {object} HeapPart
 * @property {number} parent
 * @property {string} name
 * @property {number} instances
 * @property {number} namesakes
 * @property {number} bytes
 * @property {number} objects
 * @property {?string} address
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
 * @property {[string, number, number, number, number][]} classes The name, instances, their own bytes, those they
 *     retain, and the number of classes with that name.
 */

/** @typedef {Pick<StackData, "frames" | "calls">} CallTree */

/**
 * Of a profile's page.
 * @typedef {object} ProfileData
 * @property {Pair[]} frames As in StackData. A text in brackets is a "mark".
 * @property {number[]} calls
 * @property {string[]} thread_names
 * @property {[number, number, number][]} times The youngest call, the thread, and microseconds.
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

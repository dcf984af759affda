## One crowd of the random game, and what its calls and signals say must be true of it.

const RECORDS := [
	"alive",
	"unreported",
	"under_way",
	"excused_at",
	"attacked_at",
	"helpless_until",
	"focus",
	"used",
]

var crowd: Node
## The ids of the living.
var alive := {}
## The ids that have died, and have not been in agents_died yet.
var unreported := {}
## The ids that owe one agents_arrived for their latest order.
var under_way := {}
## For each id, the game's time at its latest attack, or when it last had no enemy to attack.
var excused_at := {}
var attacked_at := {}
## For each id, the time until which it is frozen or thrown.
var helpless_until := {}
## For each id, the only enemy that its latest order lets it attack.
var focus := {}
## Every id that a spawn has returned.
var used := {}


func _init(node: Node) -> void:
	crowd = node


func kind_of(id: int) -> Resource:
	return crowd.kinds[crowd.get_agent_kind(id)]


## Brute force works in the plane, so it cannot judge an agent that a blast has thrown.
func on_ground() -> Array:
	var is_on_ground := func(id): return crowd.get_agent_state(id) != CrowdMultiMesh.STATE_FALLING
	return alive.keys().filter(is_on_ground)


func hinder(id: int, until: float) -> void:
	helpless_until[id] = maxf(helpless_until.get(id, 0.0), until)


func remove(id: int) -> void:
	alive.erase(id)
	under_way.erase(id)


func is_disabled() -> bool:
	return crowd.process_mode == Node.PROCESS_MODE_DISABLED


## Time stands still for a disabled crowd, so its deadlines move.
func delay(seconds: float) -> void:
	for deadlines in [helpless_until, unreported]:
		for id in deadlines:
			deadlines[id] += seconds


func get_state() -> Dictionary:
	var state := {process_mode = crowd.process_mode}
	for record in RECORDS:
		state[record] = get(record).duplicate()
	return state


func set_state(state: Dictionary) -> void:
	crowd.process_mode = state.process_mode
	for record in RECORDS:
		set(record, state[record])

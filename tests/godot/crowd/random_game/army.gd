## One crowd of the random game, and what its calls and signals say must be true of it.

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
## Every id that a spawn has returned.
var used := {}


func _init(node: Node) -> void:
	crowd = node


func kind_of(id: int) -> Resource:
	return crowd.kinds[crowd.get_agent_kind(id)]


func hinder(id: int, until: float) -> void:
	helpless_until[id] = maxf(helpless_until.get(id, 0.0), until)


func remove(id: int) -> void:
	alive.erase(id)
	under_way.erase(id)

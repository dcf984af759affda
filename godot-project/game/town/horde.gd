class_name Horde
extends CrowdMultiMesh
## The thousands. The crowd node moves and draws them, and this adds what they do to the player.

const DAMAGE_PER_BLOW: float = 3.0
## Each zombie this near takes some of the player's speed.
const GRAB_RADIUS: float = 1.2
const DRAG_PER_ZOMBIE: float = 0.06
const LEAST_PACE: float = 0.35

const BRUTE_SHARE: float = 0.012
const BRUTE_RADIUS: float = 0.8
const BRUTE_HEALTH: float = 8.0

@onready var _player: Player = target


func _physics_process(_delta: float) -> void:
	var grabbing: int = query_radius(_player.global_position, GRAB_RADIUS).size()
	_player.pace = maxf(1.0 - grabbing * DRAG_PER_ZOMBIE, LEAST_PACE)


## Adds zombies on free ground in [param area], a few of them brutes.
func reinforce(count: int, area: AABB, min_player_distance: float) -> void:
	var brutes: int = floori(count * BRUTE_SHARE + randf())
	spawn_in_area(count - brutes, area, min_player_distance)
	# An agent keeps the radius and health that the node had when it spawned.
	var usual_radius: float = radius
	var usual_health: float = health
	radius = BRUTE_RADIUS
	health = BRUTE_HEALTH
	spawn_in_area(brutes, area, min_player_distance)
	radius = usual_radius
	health = usual_health


func wipe_out() -> void:
	damage_radius(_player.global_position, 1000.0, BRUTE_HEALTH)


func _on_agents_attacked(_target: Node, ids: PackedInt64Array) -> void:
	_player.take_damage(ids.size() * DAMAGE_PER_BLOW)

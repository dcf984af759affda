class_name Horde
extends CrowdMultiMesh
## The thousands. The crowd node moves and draws them, and this adds what they do to the player.

const DAMAGE_PER_BLOW: float = 3.0
## Each zombie this near takes some of the player's speed.
const GRAB_RADIUS: float = 1.2
const DRAG_PER_ZOMBIE: float = 0.06
const LEAST_PACE: float = 0.35

const SPEED_PER_WAVE: float = 0.15
const TOP_SPEED: float = 6.0
const WAVES_PER_HEALTH: int = 8

const BRUTE_SHARE: float = 0.012
const BRUTE_RADIUS: float = 0.8
const BRUTE_TOUGHNESS: float = 8.0

@onready var _player: Player = target
@onready var _first_speed: float = speed


func _physics_process(_delta: float) -> void:
	var grabbing: int = query_radius(_player.global_position, GRAB_RADIUS).size()
	_player.pace = maxf(1.0 - grabbing * DRAG_PER_ZOMBIE, LEAST_PACE)


## Makes the zombies that spawn from now on faster and tougher.
func prepare_for(wave: int) -> void:
	speed = minf(_first_speed + (wave - 1) * SPEED_PER_WAVE, TOP_SPEED)
	health = 1.0 + floorf(float(wave) / WAVES_PER_HEALTH)


## Adds zombies on free ground in [param area], a few of them brutes.
func reinforce(count: int, area: AABB, min_player_distance: float) -> void:
	var brutes: int = floori(count * BRUTE_SHARE + randf())
	spawn_in_area(count - brutes, area, min_player_distance)
	# An agent keeps the radius and health that the node had when it spawned.
	var usual_radius: float = radius
	var usual_health: float = health
	radius = BRUTE_RADIUS
	health *= BRUTE_TOUGHNESS
	spawn_in_area(brutes, area, min_player_distance)
	radius = usual_radius
	health = usual_health


func wipe_out() -> void:
	damage_radius(_player.global_position, 1000.0, health * BRUTE_TOUGHNESS)


func _on_agents_attacked(_target: Node, ids: PackedInt64Array) -> void:
	_player.take_damage(ids.size() * DAMAGE_PER_BLOW)

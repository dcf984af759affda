class_name Horde
extends CrowdMultiMesh
## The crowd node moves and draws the zombies. This script adds waves and damage to the player.

enum Kind { WALKER, BRUTE }

## The player loses this much health for each point of a kind's attack damage.
const DAMAGE_PER_BLOW: float = 1.0

const FIRST_SPEED: float = 3.0
const SPEED_PER_WAVE: float = 0.15
const TOP_SPEED: float = 6.0
const WAVES_PER_HEALTH: int = 8

const BRUTE_SHARE: float = 0.012
const BRUTE_TOUGHNESS: float = 8.0

@onready var _player: Player = target


## Makes the zombies that spawn from now on faster and tougher.
func prepare_for(wave: int) -> void:
	for kind: CrowdKind in kinds:
		kind.speed = minf(FIRST_SPEED + (wave - 1) * SPEED_PER_WAVE, TOP_SPEED)
	kinds[Kind.WALKER].health = 1.0 + floorf(float(wave) / WAVES_PER_HEALTH)
	kinds[Kind.BRUTE].health = kinds[Kind.WALKER].health * BRUTE_TOUGHNESS


## Adds zombies on free ground in [param area], a few of them brutes.
func reinforce(count: int, area: AABB, min_player_distance: float) -> void:
	var brutes: int = floori(count * BRUTE_SHARE + randf())
	spawn_in_area(count - brutes, area, min_player_distance, Kind.WALKER)
	spawn_in_area(brutes, area, min_player_distance, Kind.BRUTE)


func wipe_out() -> void:
	damage_radius(_player.global_position, 1000.0, kinds[Kind.BRUTE].health, true)


func _on_agents_attacked(_target: Node, ids: PackedInt64Array) -> void:
	for id: int in ids:
		_player.take_damage(kinds[get_agent_kind(id)].attack_damage * DAMAGE_PER_BLOW)

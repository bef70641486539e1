#include "host/simulate/encoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <nlohmann/json.hpp>
#include <string_view>
#include <type_traits>

#include "host/simulate/snapshot.hpp"
#include "host/simulate/wave_runner.hpp"
#include "sgdsim/error.hpp"

// The names here are a stored format, which docs/large-runs.md describes. Never change one.
namespace sgdsim {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "arrays are stored as they lie");

// In the order of the enumerators.
constexpr auto names(Family /*type*/) {
  return std::array<std::string_view, 4>{"gaussian", "rademacher", "uniform", "table"};
}
constexpr auto names(Detail /*type*/) {
  return std::array<std::string_view, 3>{"risks", "means", "matrices"};
}
constexpr auto names(Precision /*type*/) { return std::array<std::string_view, 2>{"f32", "f64"}; }

template <class T, class Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

// Each record's fields, once for both directions.

void fields(Is<ScalarMoments> auto& moments, auto field) {
  field("count", moments.count);
  field("mean", moments.mean);
  field("scatter", moments.scatter);
}

void fields(Is<Moments> auto& moments, auto field) {
  field("risk", moments.risk);
  field("diverged", moments.diverged);
  field("largest_risks", moments.largest_risks);
  field("mean", moments.mean);
  field("scatter", moments.scatter);
  field("third", moments.third);
  field("fourth", moments.fourth);
}

void fields(Is<EstimateTally> auto& tally, auto field) {
  field("error", tally.error);
  field("bias", tally.bias);
  field("variance", tally.variance);
}

void fields(Is<PointTally> auto& tally, auto field) {
  field("last", tally.last);
  field("average", tally.average);
  field("stationary_risk", tally.stationary.risk);
  field("stationary_trace", tally.stationary.trace);
  field("stationary_iterates", tally.stationary.iterates);
  field("mle_risk", tally.mle.risk);
  field("mle_singular", tally.mle.singular);
}

void fields(Is<Harvest> auto& harvest, auto field) {
  field("points", harvest.tally);
  field("last", harvest.last);
  field("average", harvest.average);
}

void fields(Is<WaveState> auto& wave, auto field) {
  field("first_chain", wave.chains.first);
  field("chains", wave.chains.count);
  field("capacity", wave.capacity);
  field("pass", wave.pass);
  field("step", wave.step);
  field("device", wave.unfolded);
  field("folded_device", wave.device);
  field("mle_chains", wave.fits.chains);
  field("mle_samples", wave.fits.samples);
  field("mle_grams", wave.fits.grams);
  field("harvest", wave.harvest);
}

void fields(Is<ProblemRecord> auto& problem, auto field) {
  field("family", problem.family);
  field("digest", problem.digest);
  field("spectrum", problem.spectrum);
  field("eigenvectors", problem.eigenvectors);
  field("optimum", problem.optimum);
  field("noise", problem.noise);
  field("noise_growth", problem.noise_growth);
}

void fields(Is<Schedule> auto& schedule, auto field) {
  field("step_size", schedule.step_size);
  field("batch", schedule.batch);
  field("steps", schedule.steps);
  field("tail_start", schedule.tail_start);
}

void fields(Is<Experiment> auto& experiment, auto field) {
  field("schedules", experiment.schedules);
  field("details", experiment.details);
  field("start", experiment.start);
  field("seed", experiment.seed);
  field("precision", experiment.precision);
  field("shape", experiment.shape);
  field("decompose", experiment.decompose);
  field("mle", experiment.mle);
  field("stationary", experiment.stationary);
  field("save_chains", experiment.save_chains);
}

void fields(Is<Ledger> auto& ledger, auto field) {
  field("chains", ledger.chains);
  field("f32_chains", ledger.f32_chains);
  field("seconds", ledger.seconds);
  field("points", ledger.tally);
  field("target", ledger.target);
  field("rel_error", ledger.rel_error);
  field("rows_digest", ledger.rows_digest);
}

void fields(Is<Round> auto& round, auto field) {
  field("chains", round.chains);
  field("seconds", round.seconds);
  field("engines", round.engines);
  field("waves", round.waves);
}

void fields(Is<Snapshot> auto& snapshot, auto field) {
  field("problem", snapshot.problem);
  field("experiment", snapshot.experiment);
  field("finished", snapshot.finished);
  field("unfinished", snapshot.unfinished);
}

template <class T>
concept Plain = std::is_arithmetic_v<T> || Is<T, std::string>;
/// Stored as one byte string.
template <class T>
concept Packed =
    Is<T, Vector> || Is<T, std::vector<double>> || Is<T, std::vector<std::byte>> || Is<T, Bytes>;
template <class T>
concept Optional = Is<T, std::optional<typename T::value_type>>;
template <class T>
concept List = Is<T, std::vector<typename T::value_type>>;

template <class T>
Json written(const T& value) {
  if constexpr (Plain<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return names(value).at(static_cast<std::size_t>(value));
  } else if constexpr (Packed<T>) {
    const auto* const first = reinterpret_cast<const std::uint8_t*>(value.data());
    return Json::binary(Bytes(first, first + value.size() * sizeof(*value.data())));
  } else if constexpr (Optional<T>) {
    return value ? written(*value) : Json();
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(written(item));
    return list;
  } else {
    Json map;
    fields(value, [&](const char* name, const auto& field) { map[name] = written(field); });
    return map;
  }
}

template <class T>
void read(const Json& json, T& value) {
  if constexpr (Plain<T>) {
    json.get_to(value);
  } else if constexpr (std::is_enum_v<T>) {
    constexpr auto kNames = names(T{});
    const auto name = std::ranges::find(kNames, json.get<std::string>());
    if (name == kNames.end()) throw InvalidInput("unknown name");
    value = static_cast<T>(name - kNames.begin());
  } else if constexpr (Packed<T>) {
    const Bytes& bytes = json.get_binary();
    value.resize(bytes.size() / sizeof(*value.data()));
    std::copy_n(bytes.begin(), value.size() * sizeof(*value.data()),
                reinterpret_cast<std::uint8_t*>(value.data()));
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) read(json, value.emplace());
  } else if constexpr (List<T>) {
    for (const Json& item : json) read(item, value.emplace_back());
  } else {
    fields(value, [&]<class Field>(const char* name, Field& field) {
      if (!Optional<Field> || json.contains(name)) read(json.at(name), field);
    });
  }
}

}  // namespace

template <class Record>
Bytes encode(const Record& record) {
  return Json::to_cbor(written(record));
}

template <class Record>
Record decode(std::span<const std::uint8_t> bytes) try {
  Record record;
  read(Json::from_cbor(bytes.data(), bytes.data() + bytes.size()), record);
  return record;
} catch (const Json::exception& error) {
  throw InvalidInput(error.what());
}

template Bytes encode(const Snapshot&);
template Bytes encode(const ProblemRecord&);
template Bytes encode(const Experiment&);
template Bytes encode(const WaveState&);
template Bytes encode(const Harvest&);
template Snapshot decode(std::span<const std::uint8_t>);
template ProblemRecord decode(std::span<const std::uint8_t>);
template Experiment decode(std::span<const std::uint8_t>);
template WaveState decode(std::span<const std::uint8_t>);
template Harvest decode(std::span<const std::uint8_t>);

}  // namespace sgdsim

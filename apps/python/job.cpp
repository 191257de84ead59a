#include "python/job.h"

#include <atomic>
#include <mutex>
#include <system_error>

#include <sys/eventfd.h>

#include "support/descriptor.h"

namespace ibweave::python {

struct Job::State {
  Descriptor ended{eventfd(0, EFD_CLOEXEC)};
  std::stop_source stop;
  std::mutex mutex;
  std::tuple<std::string, std::size_t, std::size_t> progress;
  std::atomic<bool> has_ended = false;
  Outcome outcome;

  void run(const Call& call);
};

void Job::State::run(const Call& call) {
  const auto note_progress = [&](std::string_view stage, std::size_t done, std::size_t total) {
    const std::scoped_lock lock(mutex);
    progress = {std::string(stage), done, total};
  };
  const auto fail = [&](const char* kind, const std::exception& error) {
    outcome.error_kind = kind;
    outcome.error = printable(error.what());
  };
  try {
    outcome.answer = answer(
        call, {{stop.get_token(), note_progress}, [&](std::string_view text) { outcome.warnings.emplace_back(text); }});
  } catch (const InputError& error) {
    fail("input", error);
  } catch (const api::Refused& error) {
    fail("refused", error);
  } catch (const Cancelled& error) {
    fail("stopped", error);
  } catch (const std::bad_alloc&) {
    outcome.error_kind = "memory";
  } catch (const std::exception& error) {
    fail("other", error);
  }
}

Job::Job(Call call) : state_(std::make_shared<State>()), runner_(Runner::take()) {
  if (descriptor() < 0) throw std::system_error(errno, std::generic_category(), "cannot start the work");
  runner_->start([state = state_, work = std::move(call)] {
    state->run(work);
    state->has_ended = true;
    eventfd_write(state->ended.number(), 1);
  });
}

Job::~Job() {
  if (!runner_) return;
  stop();
  runner_->abandon();
}

int Job::descriptor() const { return state_->ended.number(); }

std::tuple<std::string, std::size_t, std::size_t> Job::progress() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->progress;
}

void Job::stop() const { state_->stop.request_stop(); }

Outcome Job::finish() {
  if (!state_->has_ended || !runner_) throw std::logic_error("the work has no outcome to give");
  Runner::keep(std::move(runner_));
  return std::move(state_->outcome);
}

}  // namespace ibweave::python

#include "executor/tasks/forked.h"

#include "executor/memory.h"
#include "executor/threads/barrier.h"

enum { FENCED_SWAPS = 4096 }; /* together, a little dearer than a barrier */

TPE_THREAD_LOCAL tpe_forker_state tpe_forker;
alignas(TPE_APART) atomic_uint tpe_forkers_epoch;
static atomic_bool lacks_barrier;

void tpe_become_forker(bool forks) {
    static atomic_uint forkers_ever;
    tpe_forker.number = 0;
    while (forks && tpe_forker.number == 0)
        tpe_forker.number = atomic_fetch_add(&forkers_ever, 1);
}

static void advance_epoch(unsigned from, unsigned to) {
    atomic_compare_exchange_strong(&tpe_forkers_epoch, &from, to);
}

/* A forker that goes unfenced after we have read FENCED will see `shared`. */
void tpe_share_forked(tpe_forked *forked) {
    atomic_store(&forked->shared, true);
    unsigned epoch = atomic_load(&tpe_forkers_epoch), fenced = epoch - epoch % TPE_FORKERS_PHASES;
    if (epoch != fenced) {
        advance_epoch(fenced + TPE_FORKERS_UNFENCED, fenced + TPE_FORKERS_FENCING);
        if (!tpe_process_barrier())
            atomic_store(&lacks_barrier, true);
        advance_epoch(fenced + TPE_FORKERS_FENCING, fenced + TPE_FORKERS_PHASES);
    }
    for (unsigned turns = 0; atomic_load(&forked->storing);)
        tpe_relax(&turns);
}

static void unfence_forkers(void) {
    unsigned epoch = atomic_load(&tpe_forkers_epoch);
    if (epoch % TPE_FORKERS_PHASES != TPE_FORKERS_FENCED || atomic_load(&lacks_barrier))
        return;
    if (tpe_enable_process_barrier())
        advance_epoch(epoch, epoch + TPE_FORKERS_UNFENCED);
    else
        atomic_store(&lacks_barrier, true);
}

bool tpe_swap_with_fence(atomic_uint *word, unsigned expected, unsigned desired) {
    if (++tpe_forker.fenced_swaps % FENCED_SWAPS == 0)
        unfence_forkers();
    return atomic_compare_exchange_strong(word, &expected, desired);
}

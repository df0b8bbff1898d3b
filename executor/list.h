/* An intrusive circular list. The head is a link that belongs to no item. */
#ifndef TPE_LIST_H
#define TPE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tpe_link {
    struct tpe_link *prev, *next;
} tpe_link;

#define TPE_ITEM(pointer, type) ((type *)(void *)((char *)(pointer)-offsetof(type, link)))

static inline void tpe_list_init(tpe_link *head) {
    head->prev = head->next = head;
}

static inline bool tpe_list_is_empty(const tpe_link *head) {
    return head->next == head;
}

static inline void tpe_list_append(tpe_link *head, tpe_link *link) {
    link->prev = head->prev;
    link->next = head;
    head->prev->next = link;
    head->prev = link;
}

/* Leaves the link as an empty list of its own, which is how an item knows that it is out. */
static inline void tpe_list_remove(tpe_link *link) {
    link->prev->next = link->next;
    link->next->prev = link->prev;
    tpe_list_init(link);
}

#endif

/* Intrusive, circular, doubly linked lists. A list is its own sentinel. */
#ifndef LIST_H
#define LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct list {
    struct list *previous, *next;
} list;

/* Every struct here has its link first, so a link's address is the item's. The body may remove `item`. */
#define FOR_EACH(type, item, head)                                                                                 \
    for (type *item = (type *)(head)->next, *item##_next;                                                          \
         (list *)item != (head) && (item##_next = (type *)((list *)item)->next); item = item##_next)

static inline void list_init(list *head)
{
    head->previous = head->next = head;
}

static inline bool list_is_empty(const list *head)
{
    return head->next == head;
}

/* Inserting before the head appends. */
static inline void list_insert_before(list *place, list *item)
{
    *item = (list){place->previous, place};
    place->previous->next = item;
    place->previous = item;
}

static inline void list_remove(list *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
    list_init(item);
}

#endif

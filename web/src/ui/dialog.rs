use leptos::html;
use leptos::prelude::*;

use super::IconButton;

/// A modal dialog. Its content is made anew each time that it opens; Escape and the cross close it.
#[component]
pub fn Dialog(
    open: RwSignal<bool>,
    #[prop(into)] title: Signal<String>,
    #[prop(optional)] wide: bool,
    children: ChildrenFn,
) -> impl IntoView {
    let shown = Memo::new(move |_| open.get());
    move || {
        shown.get().then(|| {
            let dialog = NodeRef::<html::Dialog>::new();
            Effect::new(move |_| dialog.get().map(|dialog| dialog.show_modal()));
            // Closing, unlike removal, hands the focus back to where it was.
            on_cleanup(move || dialog.try_get_untracked().flatten().into_iter().for_each(|dialog| dialog.close()));
            let close = move || _ = open.try_set(false);
            view! {
                <dialog class="dialog" class:wide=wide node_ref=dialog aria-label=title on:close=move |_| close()>
                    <div class="stack">
                        <h2>{title}</h2>
                        {children()}
                        <IconButton icon="close" label="Close" on:click=move |_| close() />
                    </div>
                </dialog>
            }
        })
    }
}
